// SPDX-License-Identifier: LGPL-2.1-only OR MIT
/* Draws a timeline as an SVG that needs no other file, and has no script. */
#include "print/format.h"
#include "processes/process_print.h"
#include "processes/timeline.h"

/* In pixels. */
#define WIDTH	     960
#define MARGIN	     12
#define HEAD_HEIGHT  52
#define ROW_HEIGHT   16
#define BAR_HEIGHT   13
#define CHAR_WIDTH   6.7
#define LABEL_MARGIN 4

#define MAX_TICKS 10

/* The most bytes of a command line in a label, and in the note that a browser shows for a bar. */
#define LABEL_LENGTH 44
#define TITLE_LENGTH 1000

/* The part of the time that is drawn. */
struct view {
	__u64 start, end;
	size_t nr_rows;
};

static struct view find_view(const struct process_tree *tree)
{
	struct view view = { .start = ~0ULL };

	for (size_t i = 0; i < tree->count; i++) {
		const struct tree_node *process = tree->all[i];

		if (!process->shown)
			continue;
		view.nr_rows++;
		view.start = min_u64(view.start, process->start);
		view.end = max_u64(view.end, process->end);
	}
	return view.nr_rows ? view : (struct view){ tree->start, tree->start, 0 };
}

static double x_of(const struct view *view, __u64 time)
{
	return MARGIN + (WIDTH - 2.0 * MARGIN) * (double)(time - view->start) /
				(double)(view->end - view->start ?: 1);
}

static double seconds(__u64 ns)
{
	return (double)ns / NSEC_PER_SEC;
}

/* @text has no control characters. XML forbids U+FFFE and U+FFFF too, even as references. */
static void write_xml_text(FILE *out, const char *text)
{
	for (; *text; text++) {
		if (!strncmp(text, "\xef\xbf\xbe", 3) || !strncmp(text, "\xef\xbf\xbf", 3)) {
			fprintf(out, "\\xef\\xbf\\x%02x", (unsigned char)text[2]);
			text += 2;
		} else if (strchr("<>&", *text)) {
			fprintf(out, "&#%d;", *text);
		} else {
			fputc(*text, out);
		}
	}
}

/* The ticks are 1, 2 or 5 times a power of ten apart, and show the times that tree prints. */
static void write_axis(FILE *out, const struct process_tree *tree, const struct view *view)
{
	const __u64 first = view->start - tree->start, length = view->end - view->start;
	__u64 step = 1000;

	for (int i = 0; length / step >= MAX_TICKS; i++)
		step = i % 3 == 1 ? step / 2 * 5 : step * 2;
	for (__u64 i = 0, offset = (step - first % step) % step; i < MAX_TICKS && offset <= length;
	     i++, offset += step) {
		const double x = x_of(view, view->start + offset);

		fprintf(out, "<path class=\"tick\" d=\"M%.1f %dv%zu\"/>", x, HEAD_HEIGHT - 4,
			view->nr_rows * ROW_HEIGHT + 4);
		fprintf(out, "<text x=\"%.1f\" y=\"%d\" text-anchor=\"%s\">%.10g s</text>\n", x,
			HEAD_HEIGHT - 8,
			x < 3 * MARGIN	       ? "start" :
			x > WIDTH - 3 * MARGIN ? "end" :
						 "middle",
			seconds(first + offset));
	}
}

static void write_head(FILE *out, const struct process_tree *tree, const struct view *view)
{
	const size_t height = HEAD_HEIGHT + view->nr_rows * ROW_HEIGHT + MARGIN;

	fprintf(out,
		"<svg xmlns=\"http://www.w3.org/2000/svg\" width=\"%d\" height=\"%zu\" "
		"viewBox=\"0 0 %d %zu\" font-family=\"monospace\" font-size=\"11\">\n"
		"<style>rect{fill:#a9cbe8}.chain{fill:#f5b05a}.tick{stroke:#ddd}"
		".failed{fill:#ee7a7a}.chain.failed{stroke:#f5b05a;stroke-width:2}"
		".unsure{stroke:#444;stroke-dasharray:2}.page{fill:#fff}</style>\n"
		"<rect class=\"page\" width=\"100%%\" height=\"100%%\"/>\n",
		WIDTH, height, WIDTH, height);
	fprintf(out,
		"<text x=\"%d\" y=\"20\">%zu process%s in %.3f s. Orange: the longest chain. "
		"Red: failed. Dashed: start or end not seen.",
		MARGIN, view->nr_rows, view->nr_rows == 1 ? "" : "es",
		seconds(view->end - view->start));
	if (tree->shortfalls.lost)
		fprintf(out, " Records lost: %llu.", tree->shortfalls.lost);
	if (tree->nr_runs > 1)
		fprintf(out, " Runs: %u.", tree->nr_runs);
	fputs("</text>\n", out);
	write_axis(out, tree, view);
}

/* Cuts between two characters. */
static char *put_shortened(char *out, const char *text, size_t limit)
{
	size_t length = strnlen(text, limit);

	while (length && (text[length] & 0xc0) == 0x80)
		length--;
	return stpcpy(mempcpy(out, text, length), text[length] ? "..." : "");
}

static void write_title(FILE *out, const struct tree_node *process)
{
	char command[TITLE_LENGTH + sizeof("...")];

	put_shortened(command, process_command(process, true), TITLE_LENGTH);
	fputs("<title>", out);
	write_xml_text(out, command);
	fprintf(out, "\n%.3f s, pid %u", seconds(process_duration(process)), process->pid);
	if (process->parent)
		fprintf(out, ", child of %u", process->parent->pid);
	if (process->has_cpu_time)
		fprintf(out, ", %.3f s on a CPU", seconds(process->cpu_time));
	if (process->has_exit)
		fprintf(out, ", %s", process_status(process));
	fputs("</title>", out);
}

static void write_label(FILE *out, const struct tree_node *process, double left, double right,
			size_t y)
{
	char label[LABEL_LENGTH + STATUS_SIZE + 64];
	char *end = put_shortened(label, process_command(process, false), LABEL_LENGTH);
	double width, x = left;

	end += sprintf(end, " (%.3f s%s%s)", seconds(process_duration(process)),
		       process_failed(process) ? ", " : "",
		       process_failed(process) ? process_status(process) : "");
	/* It goes in the bar if it fits. Else it goes after the bar or before it, if there is room. */
	width = (double)(end - label) * CHAR_WIDTH + 2 * LABEL_MARGIN;
	if (width > right - left && right + width <= WIDTH)
		x = right;
	else if (width > right - left && left >= width)
		x = left - width;

	fprintf(out, "<text x=\"%.1f\" y=\"%zu\">", x + LABEL_MARGIN, y + BAR_HEIGHT - 3);
	write_xml_text(out, label);
	fputs("</text>", out);
}

static void write_row(FILE *out, const struct view *view, const struct tree_node *process,
		      size_t row)
{
	const double left = x_of(view, process->start), right = x_of(view, process->end);
	const size_t y = HEAD_HEIGHT + row * ROW_HEIGHT;

	fputs("<g>", out);
	write_title(out, process);
	fprintf(out, "<rect class=\"%s%s%s\" x=\"%.1f\" y=\"%zu\" width=\"%.1f\" height=\"%d\"/>",
		process->on_longest_chain ? "chain" : "bar",
		process_failed(process) ? " failed" : "",
		process->start_seen && process->end_seen ? "" : " unsure", left, y,
		right - left < 1 ? 1 : right - left, BAR_HEIGHT);
	write_label(out, process, left, right, y);
	fputs("</g>\n", out);
}

void timeline_write_svg(FILE *out, const struct process_tree *tree)
{
	const struct view view = find_view(tree);
	size_t row = 0;

	write_head(out, tree, &view);
	for (size_t i = 0; i < tree->count; i++) {
		if (tree->all[i]->shown)
			write_row(out, &view, tree->all[i], row++);
	}
	fputs("</svg>\n", out);
}
