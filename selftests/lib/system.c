// SPDX-License-Identifier: GPL-2.0-only
#include "system.h"

#include <linux/capability.h>
#include <stdarg.h>
#include <sys/prctl.h>
#include <sys/timex.h>

#define FAILSLAB "/sys/kernel/debug/failslab/"

void die_at(const char *file, int line, const char *fmt, ...)
{
	char message[1024];
	va_list args;

	va_start(args, fmt);
	vsnprintf(message, sizeof(message), fmt, args);
	va_end(args);
	dprintf(STDERR_FILENO, "# %s:%d: %s\n", file, line, message);
	_exit(1);
}

const char *format(const char *fmt, ...)
{
	static __thread char texts[8][1024];
	static __thread unsigned int next;
	char *text = texts[next++ % 8];
	va_list args;
	int length;

	va_start(args, fmt);
	length = vsnprintf(text, sizeof(*texts), fmt, args);
	va_end(args);
	require(length < (int)sizeof(*texts));
	return text;
}

int64_t now(clockid_t clock)
{
	struct timespec time;

	must(clock_gettime(clock, &time));
	return time.tv_sec * SEC + time.tv_nsec;
}

bool has_ticked(int64_t *last)
{
	const int64_t before = *last;

	*last = now(CLOCK_THREAD_TICKS);
	return *last != before;
}

long scaled(long count)
{
	return getenv("PERFMIRROR_SLOW") ? count / 10 : count;
}

uint64_t random_below(uint64_t *state, uint64_t limit)
{
	*state = *state * 6364136223846793005ULL + 1442695040888963407ULL;
	return (*state >> 24) % limit;
}

void *map(size_t size, int prot, int flags, int fd, off_t offset)
{
	void *start = mmap(NULL, size, prot, flags | (fd < 0 ? MAP_ANONYMOUS : 0), fd, offset);

	if (start == MAP_FAILED)
		die("mmap: %m");
	return start;
}

void *shared_memory(size_t size)
{
	return map(size, PROT_READ | PROT_WRITE, MAP_SHARED, -1, 0);
}

const char *read_text(const char *path)
{
	int fd = open(path, O_RDONLY);
	char text[1000];
	ssize_t size;

	if (fd < 0)
		return NULL;
	size = read(fd, text, sizeof(text));
	close(fd);
	if (size < 0)
		return NULL;
	return format("%.*s", (int)size - (size && text[size - 1] == '\n'), text);
}

long read_number(const char *path)
{
	const char *text = read_text(path);

	if (!text)
		die("%s: %m", path);
	return strtol(text, NULL, 0);
}

int try_write_text(const char *path, const char *text)
{
	int err, fd = open(path, O_WRONLY);

	if (fd < 0)
		return errno;
	err = errno_of(write(fd, text, strlen(text)));
	close(fd);
	return err;
}

void write_text(const char *path, const char *text)
{
	int err = try_write_text(path, text);

	if (err)
		die("writing %s to %s: %s", text, path, strerror(err));
}

void create_file(const char *path, const void *data, size_t size)
{
	int fd = must(open(path, O_WRONLY | O_CREAT | O_EXCL, 0755));

	require(write(fd, data, size) == (ssize_t)size);
	close(fd);
}

void shell(const char *command)
{
	if (system(command))
		die("failed: %s", command);
}

void reap(pid_t pid)
{
	int status;

	must(waitpid(pid, &status, 0));
	if (status)
		die("process %d ended with status %#x", pid, status);
}

pthread_t start_thread(void *(*function)(void *), void *arg)
{
	pthread_attr_t attr;
	pthread_t thread;

	pthread_attr_init(&attr);
	pthread_attr_setstacksize(&attr, 256 << 10);
	require(!pthread_create(&thread, &attr, function, arg));
	pthread_attr_destroy(&attr);
	return thread;
}

void set_capabilities(uint64_t mask)
{
	struct __user_cap_header_struct header = { .version = _LINUX_CAPABILITY_VERSION_3 };
	struct __user_cap_data_struct sets[2] = {};

	must(syscall(SYS_capget, &header, sets));
	sets[0].effective = sets[0].permitted & mask;
	sets[1].effective = sets[1].permitted & mask >> 32;
	must(syscall(SYS_capset, &header, sets));
}

bool is_in_state(pid_t tid, char state)
{
	const char *text = read_text(format("/proc/%d/stat", tid));

	require(text);
	return strrchr(text, ')')[2] == state;
}

void set_cpu_online(int cpu, bool online)
{
	write_text(format("/sys/devices/system/cpu/cpu%d/online", cpu), online ? "1" : "0");
}

void step_clock(long seconds)
{
	must(adjtimex(&(struct timex){ .modes = ADJ_SETOFFSET, .time.tv_sec = seconds }));
}

void set_tai_offset(long seconds)
{
	must(adjtimex(&(struct timex){ .modes = ADJ_TAI, .constant = seconds }));
}

void load_module(const char *module, const char *parameters)
{
	int fd = must(open(format("%s/%s.ko", getenv("PERFMIRROR_MODULES"), module), O_RDONLY));

	must(syscall(SYS_finit_module, fd, parameters, 0));
	close(fd);
}

void unload_module(const char *module)
{
	must(syscall(SYS_delete_module, module, O_NONBLOCK));
}

void enter_scratch(const char *parent)
{
	char path[PATH_MAX];

	snprintf(path, sizeof(path), "%s/test-XXXXXX", parent);
	require(mkdtemp(path));
	must(chmod(path, 0755));
	must(chdir(path));
}

void private_mounts(void)
{
	must(unshare(CLONE_NEWNS));
	must(mount(NULL, "/", NULL, MS_REC | MS_PRIVATE, NULL));
}

char *make_cgroup(const char *parent)
{
	char *path = strdup(format("%s/test-XXXXXX", parent ?: "/sys/fs/cgroup"));

	require(path && mkdtemp(path));
	return path;
}

void enable_cgroup_controllers(void)
{
	write_text("/sys/fs/cgroup/cgroup.subtree_control", "+memory");
}

void join_cgroup(const char *cgroup, pid_t pid)
{
	write_text(format("%s/cgroup.procs", cgroup ?: "/sys/fs/cgroup"), format("%d", pid));
}

void remove_cgroup(const char *cgroup)
{
	wait_until(!rmdir(cgroup));
}

void end_with(pid_t parent)
{
	must(prctl(PR_SET_PDEATHSIG, SIGKILL));
	/* The parent may have ended before that. */
	if (getppid() != parent)
		_exit(1);
}

pid_t fork_tied(void)
{
	const pid_t parent = getpid(), pid = must(fork());

	if (!pid)
		end_with(parent);
	return pid;
}

pid_t start_container(void (*function)(void *), void *arg)
{
	int original = must(open("/proc/self/ns/pid", O_RDONLY));
	pid_t pid;

	must(unshare(CLONE_NEWPID));
	pid = must(fork());
	if (!pid) {
		must(prctl(PR_SET_PDEATHSIG, SIGKILL));
		private_mounts();
		must(mount("proc", "/proc", "proc", 0, NULL));
		function(arg);
		_exit(0);
	}
	must(setns(original, CLONE_NEWPID));
	close(original);
	return pid;
}

bool failslab_configure(int percent, const char *only_cache)
{
	if (access(FAILSLAB, F_OK))
		return false;
	write_text(FAILSLAB "task-filter", "Y");
	write_text(FAILSLAB "cache-filter", only_cache ? "Y" : "N");
	if (only_cache)
		write_text(format("/sys/kernel/slab/%s/failslab", only_cache), percent ? "1" : "0");
	write_text(FAILSLAB "ignore-gfp-wait", "N");
	write_text(FAILSLAB "verbose", "0");
	write_text(FAILSLAB "times", "-1");
	write_text(FAILSLAB "probability", format("%d", percent));
	return true;
}

void failslab_this_task(bool fail)
{
	/* The write itself allocates, so it can fail while failures are on. */
	wait_until(!try_write_text("/proc/thread-self/make-it-fail", fail ? "1" : "0"));
}
