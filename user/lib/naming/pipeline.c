// SPDX-License-Identifier: LGPL-2.1-only OR MIT
/* Joins the stages that the recorder and a merge share. */
#include "naming/pipeline.h"

int perfmirror__pipeline_start(struct pipeline *pipeline, const struct namer_opts *naming,
			       int level)
{
	int err = naming ? perfmirror__namer_open(naming, &pipeline->namer) : 0;

	pipeline->sink.holds_round = naming;
	if (!err && level)
		err = perfmirror__deflater_open(level, &pipeline->deflater);
	if (!err && level)
		err = perfmirror__write_compression(&pipeline->sink, level);
	return err ?: perfmirror__ids_announce(&pipeline->ids, &pipeline->sink);
}

/* What perf needs for a batch comes first, so that a kill cannot leave the batch without it. */
static int rewrite(struct pipeline *pipeline, const struct batch *batch, bool caught_up,
		   struct namer_output *output)
{
	int err = perfmirror__namer_rewrite(pipeline->namer, batch, caught_up, output);

	if (!err)
		err = perfmirror__ids_announce(&pipeline->ids, &pipeline->sink);
	if (err)
		return err;
	return perfmirror__sink_append(&pipeline->sink, output->additions.data,
				       output->additions.size);
}

int perfmirror__pipeline_append(struct pipeline *pipeline, struct batch *batch, bool caught_up)
{
	struct namer_output output = { .records = *batch, .ends_round = true };
	struct namer *namer = pipeline->namer;
	struct sink *sink = &pipeline->sink;
	int err = namer ? rewrite(pipeline, batch, caught_up, &output) : 0;
	const __u64 before = sink->appended;

	if (!err && pipeline->deflater)
		err = perfmirror__deflate(pipeline->deflater, &output.records);
	sink->holds_round = !output.ends_round;
	if (!err)
		err = perfmirror__sink_append(sink, output.records.data, output.records.size);
	sink->holds_round = namer;
	if (err)
		batch->size = pipeline->deflater ? 0 : sink->appended - before;
	if (err && namer)
		batch->size = perfmirror__namer_stream_size(namer, batch->size);
	return err;
}

int perfmirror__pipeline_finish(struct pipeline *pipeline)
{
	int err = pipeline->namer ? perfmirror__namer_finish(pipeline->namer) : 0;

	if (!err)
		err = perfmirror__ids_finish(&pipeline->ids, &pipeline->sink);
	if (!err)
		err = perfmirror__sink_close(&pipeline->sink);
	perfmirror__pipeline_free(pipeline);
	return err;
}

void perfmirror__pipeline_free(struct pipeline *pipeline)
{
	perfmirror__sink_close(&pipeline->sink);
	perfmirror__namer_close(pipeline->namer);
	perfmirror__deflater_close(pipeline->deflater);
	perfmirror__ids_free(&pipeline->ids);
	pipeline->namer = NULL;
	pipeline->deflater = NULL;
}
