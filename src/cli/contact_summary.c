#include "cli/contact_summary.h"

#include "base/escape.h"

const char *link_name(Namer namer, int32_t link)
{
    int32_t links = namer.robot->link_count;
    return link < 0       ? ""
           : link < links ? namer.robot->link_names[link]
                          : obstacle_name(namer.world, namer.env, link - links);
}

static void write_quoted(FILE *stream, const char *name)
{
    fputc('"', stream);
    write_plain_text(stream, name);
    fputc('"', stream);
}

static void write_link(FILE *stream, Namer namer, int32_t link)
{
    fputs(link < namer.robot->link_count ? "link " : "held ", stream);
    write_quoted(stream, link_name(namer, link));
}

void write_sides(FILE *stream, Namer namer, Sides sides)
{
    if (sides.link >= 0) {
        write_link(stream, namer, sides.link);
        fputs(" and ", stream);
    }
    if (sides.other_link >= 0)
        write_link(stream, namer, sides.other_link);
    else
        write_quoted(stream, obstacle_name(namer.world, namer.env, sides.obstacle));
}

void contact_tally_add(ContactTally *tally, const ContactLists *lists, int64_t capacity, int64_t index, int64_t row,
                       int32_t env)
{
    int64_t first = index * capacity;
    int32_t count = lists->count[index], listed = count < capacity ? count : (int32_t)capacity;
    if (!count || lists->obstacle[first] == LW_BAD_INPUT) {
        tally->bad += count != 0;
        return;
    }
    tally->listed += listed;
    tally->overflows += count > capacity;
    tally->highest_count = count > tally->highest_count ? count : tally->highest_count;
    if (tally->named && tally->distances[0] <= lists->distance[first])
        return;
    tally->row = row;
    tally->env = env;
    tally->named = listed < MOST_NAMED_CONTACTS ? listed : MOST_NAMED_CONTACTS;
    for (int64_t rank = 0, place = first; rank < tally->named; rank++, place++) {
        tally->distances[rank] = lists->distance[place];
        tally->sides[rank] = (Sides){lists->links ? lists->links[2 * place] : -1, lists->obstacle[place],
                                     lists->links ? lists->links[2 * place + 1] : -1};
    }
}

void contact_tally_write(FILE *stream, const ContactTally *tally, const Options *options, Namer namer, const char *noun,
                         const char *place)
{
    fprintf(stream, "contacts listed within %g m: %lld\n", options->margin, (long long)tally->listed);
    if (tally->overflows)
        fprintf(stream, "%ss with more than the %lld that a list holds: %lld; the highest count is %d\n", noun,
                (long long)options->contacts, (long long)tally->overflows, tally->highest_count);
    if (tally->bad)
        fprintf(stream, "%ss that are not finite, whose lists read as colliding: %lld\n", noun, (long long)tally->bad);
    if (!tally->named)
        return;
    fprintf(stream, "nearest contacts, of %s %s", noun, place);
    if (lw_world_env_count(namer.world) > 1)
        fprintf(stream, " in environment %d", tally->env);
    fputs(":\n", stream);
    namer.env = tally->env;
    for (int rank = 0; rank < tally->named; rank++) {
        fprintf(stream, "  %.6g m, ", tally->distances[rank]);
        write_sides(stream, namer, tally->sides[rank]);
        fputc('\n', stream);
    }
}
