// SPDX-License-Identifier: LGPL-2.1-only OR MIT
/* Keeps the shim in a child that is started with an environment of its own, as by perf daemon. */
#include <alloca.h>
#include <dlfcn.h>
#include <spawn.h>
#include <stdarg.h>
#include <stdio.h>
#include <unistd.h>

#include "live/event_open.h"

enum {
	SOCKET,
	PRELOAD
};

static const char *const names[] = { RUN_SOCKET_VARIABLE, "LD_PRELOAD", PROTO_VARIABLE,
				     "ASAN_OPTIONS" };

/* Each as NAME=VALUE, or NULL. The program may clear its own environment. */
static char *settings[ARRAY_SIZE(names)];

static __typeof__(execve) *libc_execve, *libc_execvpe;
static __typeof__(fexecve) *libc_fexecve;
static __typeof__(execveat) *libc_execveat;
static __typeof__(posix_spawn) *libc_spawn, *libc_spawnp;

/* Also called if another library's constructor comes first. */
static __attribute__((constructor)) void remember(void)
{
	if (libc_execve)
		return;
	libc_execvpe = dlsym(RTLD_NEXT, "execvpe");
	libc_fexecve = dlsym(RTLD_NEXT, "fexecve");
	libc_execveat = dlsym(RTLD_NEXT, "execveat");
	libc_spawn = dlsym(RTLD_NEXT, "posix_spawn");
	libc_spawnp = dlsym(RTLD_NEXT, "posix_spawnp");
	libc_execve = dlsym(RTLD_NEXT, "execve");
	for (size_t i = 0; i < ARRAY_SIZE(names); i++) {
		const char *value = secure_getenv(names[i]);

		if (value && asprintf(&settings[i], "%s=%s", names[i], value) < 0)
			settings[i] = NULL;
	}
}

static const char *find_variable(char *const *environment, const char *name)
{
	const size_t length = strlen(name);

	for (; environment && *environment; environment++) {
		if (!strncmp(*environment, name, length) && (*environment)[length] == '=')
			return *environment + length + 1;
	}
	return NULL;
}

/* One that has our socket was inherited, and what else it lacks was taken out on purpose. */
static bool is_complete(char *const *environment)
{
	remember();
	return !settings[SOCKET] || find_variable(environment, names[SOCKET]);
}

static size_t size_of_list(char *const *environment)
{
	size_t count = ARRAY_SIZE(names) + 1;

	while (environment && *environment++)
		count++;
	return count * sizeof(*environment);
}

/* The list is followed by an LD_PRELOAD that has both our libraries and the program's. */
static size_t size_of_copy(char *const *environment)
{
	return size_of_list(environment) + strlen(settings[PRELOAD] ?: "") +
	       strlen(find_variable(environment, names[PRELOAD]) ?: "") + sizeof(":");
}

static char *const *copy_with_settings(char **copy, char *const *environment)
{
	const char *theirs = find_variable(environment, names[PRELOAD]);
	char *both = (char *)copy + size_of_list(environment), **end = copy;

	if (theirs && settings[PRELOAD])
		stpcpy(stpcpy(stpcpy(both, settings[PRELOAD]), ":"), theirs);
	for (size_t i = 0; i < ARRAY_SIZE(names); i++) {
		if (settings[i] && !find_variable(environment, names[i]))
			*end++ = settings[i];
	}
	for (; environment && *environment; environment++) {
		const bool is_theirs = strchrnul(*environment, '=') + 1 == theirs;

		*end++ = is_theirs && settings[PRELOAD] ? both : *environment;
	}
	*end = NULL;
	return copy;
}

/* On the stack, since the caller can be a child of vfork(). */
#define completed(environment)      \
	(is_complete(environment) ? \
		 (environment) :    \
		 copy_with_settings(alloca(size_of_copy(environment)), environment))

/* libc's execl() and its kin do not go through the functions that we replace. */
static int exec_list(__typeof__(execve) *exec, const char *path, const char *first, va_list rest,
		     bool has_environment)
{
	size_t count = 1;
	va_list counted;
	char **argv;

	va_copy(counted, rest);
	for (const char *word = first; word; word = va_arg(counted, const char *))
		count++;
	va_end(counted);
	argv = alloca(count * sizeof(*argv));
	argv[0] = (char *)first;
	for (size_t i = 1; i < count; i++)
		argv[i] = va_arg(rest, char *);
	return exec(path, argv, has_environment ? va_arg(rest, char **) : environ);
}

/* NOLINTBEGIN(readability-inconsistent-declaration-parameter-name): libc's are reserved. */
int execve(const char *path, char *const argv[], char *const envp[])
{
	envp = completed(envp);
	return libc_execve(path, argv, envp);
}

int execvpe(const char *file, char *const argv[], char *const envp[])
{
	envp = completed(envp);
	return libc_execvpe(file, argv, envp);
}

int fexecve(int fd, char *const argv[], char *const envp[])
{
	envp = completed(envp);
	return libc_fexecve(fd, argv, envp);
}

int execveat(int folder, const char *path, char *const argv[], char *const envp[], int flags)
{
	envp = completed(envp);
	return libc_execveat(folder, path, argv, envp, flags);
}

int execv(const char *path, char *const argv[])
{
	return execve(path, argv, environ);
}

int execvp(const char *file, char *const argv[])
{
	return execvpe(file, argv, environ);
}

int execl(const char *path, const char *first, ...)
{
	va_list rest;
	int result;

	va_start(rest, first);
	result = exec_list(execve, path, first, rest, false);
	va_end(rest);
	return result;
}

int execlp(const char *file, const char *first, ...)
{
	va_list rest;
	int result;

	va_start(rest, first);
	result = exec_list(execvpe, file, first, rest, false);
	va_end(rest);
	return result;
}

int execle(const char *path, const char *first, ...)
{
	va_list rest;
	int result;

	va_start(rest, first);
	result = exec_list(execve, path, first, rest, true);
	va_end(rest);
	return result;
}

int posix_spawn(pid_t *pid, const char *path, const posix_spawn_file_actions_t *actions,
		const posix_spawnattr_t *attr, char *const argv[], char *const envp[])
{
	envp = completed(envp);
	return libc_spawn(pid, path, actions, attr, argv, envp);
}

int posix_spawnp(pid_t *pid, const char *file, const posix_spawn_file_actions_t *actions,
		 const posix_spawnattr_t *attr, char *const argv[], char *const envp[])
{
	envp = completed(envp);
	return libc_spawnp(pid, file, actions, attr, argv, envp);
}
/* NOLINTEND(readability-inconsistent-declaration-parameter-name) */
