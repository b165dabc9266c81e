/* Turns what a question mentions into scope options, and records how it was read. */
#include "question/in_profile.h"

#include <inttypes.h>

#include "analysis/steps/steps.h"
#include "base/error.h"
#include "locales/figures.h"
#include "locales/question.h"

typedef struct {
    arena *memory;
    profile *capture;
    question_reading reading;
    value *options;
    value *read_as;
    scope *within;
    const char *unplaced;
} placing;

static void add_name(profile *capture, arena *memory, key_index *seen, uint32_t id, text_list *names)
{
    size_t known = seen->keys.count;
    if (key_index_add(seen, id, 0) == known) {
        VECTOR_PUSH(memory, *names, profile_text(capture, id));
    }
}

static text_list call_names(profile *capture, arena *memory, const call_table *calls, traced_library library)
{
    text_list names = {0};
    key_index seen = {.memory = memory};
    for (size_t i = 0; i < calls->count; i++) {
        if (!calls->library || calls->library[i] == library) {
            add_name(capture, memory, &seen, calls->name[i], &names);
        }
    }
    return names;
}

static const void *collect_names(profile *capture, arena *memory)
{
    question_names *names = NEW(memory, question_names);
    const op_table *ops = profile_ops(capture);
    key_index kernels = {.memory = memory};
    key_index short_kernels = {.memory = memory};
    for (size_t i = 0; i < ops->count; i++) {
        if (ops->items[i].kind == OP_KERNEL) {
            add_name(capture, memory, &kernels, ops->items[i].name, &names->kernels);
            add_name(capture, memory, &short_kernels, ops->items[i].short_name, &names->short_kernels);
        }
    }
    const range_table *ranges = profile_ranges(capture);
    key_index labels = {.memory = memory};
    for (size_t i = 0; i < ranges->path_count; i++) {
        add_name(capture, memory, &labels, ranges->paths[i].label, &names->ranges);
    }
    for (size_t i = 0; i < ranges->count; i++) {
        if (ranges->label[i] != ranges->paths[ranges->path[i]].label) {
            add_name(capture, memory, &labels, ranges->label[i], &names->ranges);
        }
    }
    names->calls = call_names(capture, memory, profile_calls(capture), LIBRARY_COUNT);
    names->mpi_calls = call_names(capture, memory, profile_library_calls(capture), LIBRARY_MPI);
    names->video_calls = call_names(capture, memory, profile_library_calls(capture), LIBRARY_VIDEO);
    names->os_calls = call_names(capture, memory, profile_os_calls(capture), LIBRARY_COUNT);
    return names;
}

const question_names *question_names_of(profile *capture)
{
    static const char names_key = 0;
    return profile_memo(capture, &names_key, collect_names);
}

static void note(const placing *place, const message *key, const char *what)
{
    value *blanks = value_object(place->memory);
    value_set_text(blanks, "what", what);
    value_push_text(value_get(place->read_as, "notes"),
                    message_text(place->memory, place->reading.asked.spoken, key, blanks));
}

/* Whether a flag of those names was given; it then wins, and the answer says so. */
static bool is_overridden(const placing *place, const char *names, const message *key)
{
    text_list flags = text_split(place->memory, names, ',');
    for (size_t i = 0; i < flags.count; i++) {
        if (value_has(place->options, flags.items[i])) {
            note(place, key, text_starts_with(flags.items[i], "trim") ? "trim" : flags.items[i]);
            return true;
        }
    }
    return false;
}

static void set_option(const placing *place, const char *option, const char *shown_as, const value *given)
{
    value_set(place->options, option, given);
    value_set(place->read_as, shown_as, given);
}

static void place_gpus(placing *place)
{
    const question_reading *reading = &place->reading;
    if (reading->gpus.count == 0 || is_overridden(place, "device", MSG_READING_NOTE_GPU_FLAG)) {
        return;
    }
    const op_table *ops = profile_ops(place->capture);
    value *devices = value_array(place->memory);
    for (size_t i = 0; i < reading->gpus.count; i++) {
        int64_t number = reading->gpus.items[i];
        bool is_present = false;
        for (size_t gpu = 0; gpu < ops->gpu_count && !is_present; gpu++) {
            is_present = number == (reading->naming == GPUS_BY_ORDINAL ? (int64_t)gpu : ops->gpus[gpu].number);
            number = is_present ? ops->gpus[gpu].number : number;
        }
        if (!is_present && reading->naming != GPUS_BY_NUMBER) {
            note(place, MSG_READING_NOTE_NO_SUCH_RANK, NULL);
            place->unplaced =
                message_text(place->memory, place->reading.asked.spoken, MSG_UNANSWERED_NO_SUCH_RANK, NULL);
            return;
        }
        value_push_int(devices, number);
    }
    set_option(place, "device", "devices", devices);
}

/* "The first 2 s" are the capture's, unless the GPUs start later than that. */
static void place_time(const placing *place)
{
    stretch asked = place->reading.time_ns;
    if (asked.kind == STRETCH_NONE ||
        is_overridden(place, "trim_start_ns,trim_end_ns,step,nvtx", MSG_READING_NOTE_TIME_FLAG)) {
        return;
    }
    interval work = scope_new(place->memory, place->capture, NULL)->window;
    interval window = {asked.from, asked.to};
    if (asked.kind == STRETCH_FIRST) {
        window.start_ns = work.start_ns < asked.to ? 0 : work.start_ns;
        window.end_ns = add_saturating(window.start_ns, asked.to);
    } else if (asked.kind == STRETCH_LAST) {
        window = (interval){max_i64(work.start_ns, work.end_ns - asked.to), work.end_ns};
    } else if (asked.kind == STRETCH_AFTER) {
        window.end_ns = work.end_ns > asked.from ? work.end_ns : asked.from + 1;
    } else if (asked.kind == STRETCH_BEFORE) {
        window.start_ns = work.start_ns < asked.to ? work.start_ns : 0;
    }
    set_option(place, "trim_start_ns", "start_ns", value_int(place->memory, window.start_ns));
    set_option(place, "trim_end_ns", "end_ns", value_int(place->memory, window.end_ns));
}

static stretch number_steps(stretch asked, const step_series *job)
{
    size_t count = min_size(job->count, (size_t)max_i64(1, asked.to));
    int64_t first = job->items[0].number;
    int64_t last = job->items[job->count - 1].number;
    switch (asked.kind) {
    case STRETCH_FIRST:
        return (stretch){STRETCH_BETWEEN, first, job->items[count - 1].number};
    case STRETCH_LAST:
        return (stretch){STRETCH_BETWEEN, job->items[job->count - count].number, last};
    case STRETCH_NTH:
        first = count == (size_t)asked.to ? job->items[count - 1].number : last + 1;
        return (stretch){STRETCH_BETWEEN, first, first};
    case STRETCH_PAST:
        first = count < job->count ? job->items[count].number : last + 1;
        return (stretch){STRETCH_BETWEEN, first, max_i64(first, last)};
    case STRETCH_AFTER:
        return (stretch){STRETCH_BETWEEN, asked.from + 1, max_i64(last, asked.from + 1)};
    case STRETCH_BEFORE:
        return (stretch){STRETCH_BETWEEN, min_i64(first, asked.to - 1), asked.to - 1};
    default:
        return asked;
    }
}

static void place_steps(placing *place)
{
    inquiry *asked = &place->reading.asked;
    if (place->reading.steps.kind == STRETCH_NONE ||
        is_overridden(place, "step,nvtx,trim_start_ns,trim_end_ns", MSG_READING_NOTE_STEP_FLAG)) {
        return;
    }
    scope *whole = scope_new(place->memory, place->capture, place->options);
    const step_series *job = &scope_all_steps(whole)->job;
    if (job->count == 0) {
        note(place, MSG_READING_NOTE_NO_STEPS, NULL);
        place->unplaced = message_text(place->memory, place->reading.asked.spoken, MSG_UNANSWERED_NO_STEPS, NULL);
        return;
    }
    stretch steps = number_steps(place->reading.steps, job);
    const char *selection = steps.from == steps.to
                                ? text_format(place->memory, "%" PRId64, steps.from)
                                : text_format(place->memory, "%" PRId64 ":%" PRId64, steps.from, steps.to);
    value_set_text(place->read_as, "step", selection);
    bool is_compared = asked->topics[0] == TOPIC_STEPS && !place->reading.is_measured;
    if (is_compared && steps.from == steps.to) {
        steps_window(whole, selection); /* Fails, listing the steps, if there is no such step. */
        asked->has_step = true;
        asked->step = steps.from;
    } else if (is_compared && place->reading.steps.kind != STRETCH_BETWEEN) {
        /* "Why are the first steps slow?" needs the others beside them. */
        value_remove(place->read_as, "step");
        asked->whole_run = true;
    } else {
        value_set_text(place->options, "step", selection);
    }
}

static value *describe_reading(arena *memory, const question_reading *reading)
{
    static const char *const focus_names[] = {
        [FOCUS_DATA_LOADING] = "data_loading",
        [FOCUS_ALLOCATION] = "allocation",
        [FOCUS_COMPILATION] = "compilation",
        [FOCUS_OVERLAP] = "overlap",
        [FOCUS_TENSOR_CORES] = "tensor_cores",
        [FOCUS_OCCUPANCY] = "occupancy",
        [FOCUS_MFU] = "mfu",
        [FOCUS_FOOTPRINT] = "footprint",
    };
    const inquiry *asked = &reading->asked;
    value *read_as = value_object(memory);
    value_set_text(read_as, "focus", focus_names[asked->about]);
    value_set_text(read_as, "kernel", asked->kernel_name);
    value_set_text(read_as, "range", asked->range_name);
    value_set_text(read_as, "rival", asked->rival_name);
    value_set_int(read_as, "count", asked->count ? (int64_t)asked->count : NO_VALUE);
    value *ruled_out = value_set_array(read_as, "ruled_out");
    for (topic subject = 0; subject < TOPIC_COUNT; subject++) {
        if (reading->ruled_out[subject]) {
            value_push_text(ruled_out, topic_name(subject));
        }
    }
    value_push_texts(value_set_array(read_as, "corrections"), reading->corrections);
    value_set_array(read_as, "notes");
    return read_as;
}

static void place_particulars(void *context)
{
    placing *place = context;
    place_gpus(place);
    place_steps(place);
    if (!value_has(place->read_as, "step")) {
        place_time(place);
    }
    place->within = scope_new(place->memory, place->capture, place->options);
}

/* The scope's own complaint is in English, so the other languages say what the profile has instead. */
static const char *what_is_there(arena *memory, scope *whole, language spoken, const char *complaint)
{
    text_list gpus = {0};
    for (size_t i = 0; i < whole->gpu_count; i++) {
        VECTOR_PUSH(memory, gpus, text_format(memory, "%" PRIu32, whole->gpus[i].device->number));
    }
    const step_series *job = spoken == 0 ? &(step_series){0} : &scope_all_steps(whole)->job;
    value *blanks = value_object(memory);
    value_set_text(blanks, "what", complaint);
    value_set_text(blanks, "gpus", gpus.count ? text_join(memory, gpus.items, gpus.count, ", ") : "-");
    value_set_text(blanks, "steps",
                   job->count ? text_format(memory, "%" PRId64 "-%" PRId64, job->items[0].number,
                                            job->items[job->count - 1].number)
                              : "-");
    value_set_text(blanks, "start", scope_seconds_text(memory, whole->window.start_ns));
    value_set_text(blanks, "end", scope_seconds_text(memory, whole->window.end_ns));
    return message_text(memory, spoken, spoken == 0 ? MSG_UNPLACED_AS_READ : MSG_UNPLACED_WHAT_IS_THERE, blanks);
}

placed_question question_place(arena *memory, profile *capture, question_reading given, const value *options)
{
    scope *flagged = scope_new(memory, capture, options);
    placing place = {memory, capture, given};
    const question_reading *reading = &place.reading;
    inquiry *asked = &place.reading.asked;
    if (value_has(options, "lang")) {
        asked->spoken = language_from_tag(value_get_text(options, "lang"));
    }
    asked->whole_run |= value_get_bool(options, "whole_run", false);
    place.options = value_clone(memory, options);
    place.read_as = describe_reading(memory, reading);
    if (asked->range_name && !reading->is_measured && asked->topics[0] != TOPIC_LAYERS && !value_has(options, "nvtx")) {
        note(&place, MSG_READING_NOTE_RANGE_NOT_SCOPE, asked->range_name);
    }
    if (reading->gpus.count == 0 && !reading->steps.kind && !reading->time_ns.kind) {
        return (placed_question){*asked, scope_traced_part(flagged), place.read_as};
    }
    error caught;
    if (!guard(place_particulars, &place, &caught)) {
        if (caught.kind != FAULT_USAGE) {
            fail_again(&caught);
        }
        fail(FAULT_USAGE, "%s", what_is_there(memory, flagged, asked->spoken, caught.message));
    }
    return (placed_question){*asked, scope_traced_part(place.within), place.read_as, place.unplaced};
}
