/* A diff as a page: the verdict first, then where the change lies. As Markdown it suits a pull request. */
#include <inttypes.h>

#include "base/number.h"
#include "render/compare_pages.h"

enum {
    MOST_MINOR_ROWS = 8,
    MOST_UNCHANGED_ROWS = 3,
};

void page_diff_verdict(page *view, const value *result)
{
    static const struct {
        const char *verdict;
        const char *title;
        tone colour;
    } looks[] = {{"regression_likely", "Likely a regression", TONE_BAD},
                 {"improvement_likely", "Likely an improvement", TONE_GOOD},
                 {"neutral", "No change that matters", TONE_PLAIN},
                 {"inconclusive", "Cannot tell", TONE_WARNING}};
    size_t look = 0;
    while (look + 1 < COUNT_OF(looks) && !text_equal(looks[look].verdict, value_get_text(result, "verdict"))) {
        look++;
    }
    const value *gate = value_get(result, "gate");
    bool has_gate = value_is(gate, VALUE_OBJECT);
    page_heading(view, "%s",
                 has_gate && text_equal(looks[look].verdict, "neutral") ? "Within the gate" : looks[look].title);
    page_line(view, looks[look].colour, "%s", value_get_text(result, "headline"));
    if (value_has(result, "reason")) {
        page_line(view, TONE_WARNING, "No verdict, because %s.", value_get_text(result, "reason"));
    }
    if (has_gate) {
        page_line(view, TONE_STRONG, "Gate at +%g%%: %s.", value_get_real(gate, "threshold_pct"),
                  value_get_text(gate, "outcome"));
    }
}

static void show_side(page *view, const char *title, const value *side, bool by_range)
{
    const char *marker = value_get_text(side, "marker");
    int64_t count = value_get_int(side, "steps", 0);
    const char *units = count > 0 && marker
                            ? text_format(view->memory, ", %" PRId64 " %s%s ('%s')", count,
                                          by_range ? "occurrence" : "step", count == 1 ? "" : "s", marker)
                            : "";
    page_line(view, TONE_PLAIN, "%s: %s%s", title, value_get_text(side, "path"), units);
    page_scope(view, value_get(side, "scope"));
}

static void show_table(page *view, const char *title, const value *records, const char *keys, size_t most)
{
    value *shown = value_array(view->memory);
    for (size_t i = 0; i < min_size(value_count(records), most); i++) {
        value_push(shown, value_at(records, i));
    }
    if (value_count(shown) > 0) {
        page_heading(view, "%s", title);
        page_table(view, shown, text_split(view->memory, keys, ' '));
    }
}

static void show_minor(page *view, const value *result, const char *title, const char *list, const char *count,
                       const char *keys)
{
    int64_t total = value_get_int(value_at(value_get(result, "summary"), 0), count, 0);
    show_table(view, text_format(view->memory, "%s (%" PRId64 ")", title, total), value_get(result, list), keys,
               MOST_MINOR_ROWS);
}

/* A configuration is too long for a cell, and only a part of it changes. */
static value *changed_parts(arena *memory, const value *changes)
{
    value *shown = value_clone(memory, changes);
    for (size_t i = 0; i < value_count(shown); i++) {
        value *change = value_at(shown, i);
        text_list before = text_split(memory, value_get_text(change, "before"), ',');
        text_list after = text_split(memory, value_get_text(change, "after"), ',');
        size_t kept = 0;
        for (size_t part = 0; part < min_size(before.count, after.count); part++) {
            if (!text_equal(before.items[part], after.items[part])) {
                before.items[kept] = before.items[part];
                after.items[kept++] = after.items[part];
            }
        }
        value_set_text(change, "before", text_trim(memory, text_join(memory, before.items, kept, ",")));
        value_set_text(change, "after", text_trim(memory, text_join(memory, after.items, kept, ",")));
    }
    return shown;
}

/* Of nested ranges that hold just the same work, the innermost says the most. */
static value *without_mere_parents(arena *memory, const value *layers)
{
    value *shown = value_array(memory);
    for (size_t i = 0; i < value_count(layers) && value_count(shown) < MOST_MINOR_ROWS; i++) {
        const value *layer = value_at(layers, i);
        const char *prefix = text_format(memory, "%s > ", value_get_text(layer, "nvtx_path"));
        bool is_repeated = false;
        for (size_t k = 0; k < value_count(layers); k++) {
            const value *other = value_at(layers, k);
            is_repeated |= text_starts_with(value_get_text(other, "nvtx_path"), prefix) &&
                           value_get_real(other, "delta_ms") == value_get_real(layer, "delta_ms");
        }
        if (!is_repeated) {
            value_push(shown, layer);
        }
    }
    return shown;
}

static value *mostly_changed(arena *memory, const value *kernels)
{
    value *shown = value_array(memory);
    size_t unchanged = 0;
    for (size_t i = 0; i < value_count(kernels); i++) {
        if (!text_equal(value_get_text(value_at(kernels, i), "status"), "unchanged") ||
            unchanged++ < MOST_UNCHANGED_ROWS) {
            value_push(shown, value_at(kernels, i));
        }
    }
    return shown;
}

static void show_breakdowns(page *view, const value *result, const char *basis)
{
    arena *memory = view->memory;
    const value *budget = value_get(result, "category_attribution");
    if (text_equal(basis, "per_call")) {
        show_table(view, "Shares of the time", budget, "category before_pct after_pct", SIZE_MAX);
        show_table(view, "Kernels and copies, per call", mostly_changed(memory, value_get(result, "rows")),
                   "status before_calls after_calls before_avg_ms after_avg_ms avg_change_pct kernel_name", SIZE_MAX);
    } else {
        const char *unit = text_equal(basis, "range") ? "mean per occurrence and GPU" : "mean per step and GPU";
        show_table(view, text_format(memory, "Time budget, %s", unit), budget, "category before_ms after_ms delta_ms",
                   SIZE_MAX);
        show_table(view, text_format(memory, "GPU time by NVTX range, %s", unit),
                   without_mere_parents(memory, value_get(result, "layers")), "before_ms after_ms delta_ms nvtx_path",
                   MOST_MINOR_ROWS);
        show_table(view, text_format(memory, "Kernels and copies, %s", unit),
                   mostly_changed(memory, value_get(result, "rows")),
                   "status delta_ms count_effect_ms cost_effect_ms before_calls after_calls kernel_name", SIZE_MAX);
    }
    show_minor(view, result, "Appeared", "new_kernels", "new_kernel_count", "after_calls after_ms kernel_name");
    show_minor(view, result, "Vanished", "removed_kernels", "removed_kernel_count",
               "before_calls before_ms kernel_name");
    show_table(view, "Changed launch configuration", changed_parts(memory, value_get(result, "config_changes")),
               "avg_change_pct before after kernel_name", MOST_MINOR_ROWS);
}

void page_diff(page *view, const value *result)
{
    const char *basis = value_get_text(result, "basis");
    page_diff_verdict(view, result);
    page_gap(view);
    show_side(view, "Before", value_get(result, "before"), text_equal(basis, "range"));
    show_side(view, "After", value_get(result, "after"), text_equal(basis, "range"));
    page_warnings(view, value_get(result, "warnings"));
    if (text_equal(value_get_text(result, "status"), "ok")) {
        show_breakdowns(view, result, basis);
    }
    page_gap(view);
    page_command(view, "Verify:", value_get_text(result, "verify"));
}
