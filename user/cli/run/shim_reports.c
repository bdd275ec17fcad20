// SPDX-License-Identifier: LGPL-2.1-only OR MIT
#include <sys/socket.h>
#include <sys/un.h>
#include <unistd.h>

#include "base/search.h"
#include "live/event_open.h"
#include "run/shim_reports.h"

/* Any process can send to the socket, so this bounds our memory and our output. */
#define MAX_REFUSALS 100

int shim_reports_open(struct shim_reports *reports)
{
	struct sockaddr_un address = { .sun_family = AF_UNIX };
	socklen_t size = sizeof(address);

	*reports = (struct shim_reports){
		.socket = socket(AF_UNIX, SOCK_DGRAM | SOCK_CLOEXEC | SOCK_NONBLOCK, 0),
	};
	/* For an address without a name, the kernel chooses an abstract one. */
	if (reports->socket < 0 ||
	    bind(reports->socket, (struct sockaddr *)&address, sizeof(address.sun_family)) ||
	    getsockname(reports->socket, (struct sockaddr *)&address, &size))
		return failure("cannot make a socket for the shim: %m");
	return setenv(RUN_SOCKET_VARIABLE, address.sun_path + 1, true) ? out_of_memory() : 0;
}

static void say_once(struct shim_reports *reports, const char *text)
{
	static int count;
	char *escaped;

	if (count == MAX_REFUSALS || search_find(&reports->said, text, compare_texts))
		return;
	count++;
	intern_text(&reports->said, text);
	if (perfmirror_escape(text, PERFMIRROR_FORMAT_TEXT, &escaped) >= 0)
		say("%s", escaped);
	free(escaped);
}

void shim_reports_read(struct shim_reports *reports)
{
	char text[MAX_RUN_MESSAGE];
	ssize_t size;

	while ((size = recv(reports->socket, text, sizeof(text) - 1, 0)) >= 0) {
		text[size] = '\0';
		reports->any_call = true;
		if (size)
			say_once(reports, text);
	}
}

void shim_reports_close(struct shim_reports *reports)
{
	close(reports->socket);
	tdestroy(reports->said, free);
}
