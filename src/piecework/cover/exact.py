"""Exact cover, with secondary items, colours and repeated items: the problem of Knuth's Algorithms X, C and M.

The options that are still possible are a set of bits, copied at each depth, so nothing has to be undone.
Each item knows its options as a short list of words of that set.
"""

from dataclasses import dataclass

import numpy as np

from piecework.core.arrays import Ints
from piecework.core.bits import bit_count, lowest_bit
from piecework.core.errors import InputError
from piecework.core.jit import kernel
from piecework.core.limits import MAX_SEARCH_BYTES
from piecework.cover.units import COUNT, DEEPEST, DEPTH, KEPT, NODES, Slice, Unit, Walk

NO_COLOUR = 0

_WORDS_PER_US = 600
_ONE = np.uint64(1)


@dataclass(frozen=True, slots=True)
class Cover:
    """Choose options so that each primary item is in as many as it needs, and each secondary item in at most one.

    An option may have a primary item several times. Options that give a secondary item the same colour may share it.
    """

    needs: Ints  # For each primary item. The secondary ones are numbered after these.
    starts: Ints  # (options + 1,): where each option's entries begin.
    items: Ints
    colours: Ints

    @classmethod
    def of_rows(cls, needs: Ints, rows: Ints, colours: Ints | None = None) -> "Cover":
        """Make a problem from a row of items for each option, padded with -1."""
        is_entry = rows >= 0
        starts = np.concatenate([[0], np.cumsum(is_entry.sum(axis=1))])
        return cls(needs, starts, rows[is_entry], (np.zeros_like(rows) if colours is None else colours)[is_entry])

    def entries(self, option: int) -> slice:
        return slice(self.starts[option], self.starts[option + 1])


class CoverTree:
    """A move is the number of an option."""

    def __init__(self, cover: Cover) -> None:
        option_count = len(cover.starts) - 1
        options = np.repeat(np.arange(option_count), np.diff(cover.starts))
        item_count = max(len(cover.needs), int(cover.items.max(initial=-1)) + 1)
        # Options are sorted by their items, so that those of one item fall into few words.
        self._order = _by_locality(cover, options)
        places = np.argsort(self._order)[options]
        self._words, self._depth = option_count // 64 + 1, min(int(cover.needs.sum()), option_count)
        if 8 * self._words * self._depth > MAX_SEARCH_BYTES:
            raise InputError(f"{option_count} options are over the limit for a search this deep. Try a smaller puzzle.")

        # A list of words for each item, and then one for each pair of an item and a colour.
        is_coloured = cover.colours != NO_COLOUR
        pairs = np.unique(cover.colours[is_coloured] * item_count + cover.items[is_coloured], return_inverse=True)[1]
        agreeing = np.full(len(options), -1)
        agreeing[is_coloured] = item_count + pairs
        lists = _word_lists(
            np.append(cover.items, item_count + pairs), np.append(places, places[is_coloured]), item_count
        )
        by_place = np.argsort(places, kind="stable")
        starts = np.concatenate([[0], np.cumsum(np.diff(cover.starts)[self._order])])
        self._needs = np.pad(cover.needs, (0, item_count - len(cover.needs)), constant_values=1).astype(np.int64)
        self._tables = (*lists, starts, cover.items[by_place].astype(np.int64), agreeing[by_place])
        self._weights = np.ones(len(cover.needs), np.int64)

    def search(self, unit: Unit, effort: int, keep: int) -> Slice:
        return self._search(unit, effort, keep, learning=False)

    def learn(self, effort: int, keep: int) -> Slice:
        """Search from the root, and from now on branch sooner on the items that ran out of options.

        This makes a different tree, in which earlier units mean nothing; so the rest of this search is lost too.
        """
        return self._search(Unit(), effort, keep, learning=True)

    def _search(self, unit: Unit, effort: int, keep: int, learning: bool) -> Slice:
        walk, live = Walk(unit, self._depth, keep), np.empty((self._depth + 2, self._words), np.uint64)
        live[0] = ~np.uint64(0)
        limits = (unit.floor, effort * _WORDS_PER_US, int(learning))
        _search(self._tables, self._order, self._needs.copy(), self._weights, live, limits, walk.arrays)
        return walk.result()


def _by_locality(cover: Cover, options: Ints) -> Ints:
    """Sort by the middle item, since an option's first or last is often a name, such as that of its piece."""
    items = cover.items[np.lexsort((cover.items, options))]
    middles = (cover.starts[:-1] + cover.starts[1:] - 1) // 2
    return np.argsort(items[middles], kind="stable") if len(items) else np.arange(len(middles))


def _word_lists(owners: Ints, places: Ints, least_count: int) -> tuple[Ints, Ints, Ints]:
    """Return where each owner's list starts; and for each entry, a word's index and the owner's bits in it."""
    stride = int(places.max(initial=0)) // 64 + 1
    keys, entries = np.unique(owners.astype(np.int64) * stride + places // 64, return_inverse=True)
    masks = np.zeros(len(keys), np.uint64)
    np.bitwise_or.at(masks, entries, _ONE << (places % 64).astype(np.uint64))
    starts = np.searchsorted(keys // stride, np.arange(max(least_count, int(owners.max(initial=0)) + 1) + 1))
    return starts.astype(np.uint32), (keys % stride).astype(np.uint32), masks


@kernel
def _search(
    tables: tuple[Ints, ...],
    names: Ints,
    needs: Ints,
    weights: Ints,
    live: Ints,
    limits: tuple[int, int, int],
    walk: tuple[Ints, ...],
) -> None:
    list_starts, words, masks, starts, items, agreeing = tables
    primary_count, (floor, budget, learning) = len(weights), limits
    path, degrees, solutions, deepest, tallies = walk
    branch_items, moves = np.empty(len(path), np.int64), np.empty(len(path), np.int64)
    # The primary items that are still needed come first. Their order depends only on the path, as resuming needs.
    order, places = np.arange(primary_count), np.arange(primary_count)
    open_count, overdrawn = primary_count, 0
    depth, resume_depth, work, is_new = 0, tallies[DEPTH], 0, True
    while True:
        if is_new:
            is_replay = depth <= resume_depth
            if not is_replay:
                path[depth] = 0
                tallies[NODES] += 1
            if depth > tallies[DEEPEST]:
                tallies[DEEPEST] = depth
                deepest[:depth] = names[moves[:depth]]
            degrees[depth], branch_items[depth], words_read = _fewest_ways(
                list_starts, words, masks, live[depth], needs, weights, order[:open_count]
            )
            degrees[depth] *= not overdrawn
            work += (int(words_read) + live.shape[1]) * (not is_replay)
            if learning and open_count and not degrees[depth]:
                weights[branch_items[depth]] += 1
            if not open_count and not overdrawn:
                tallies[COUNT] += 1
                if len(solutions):
                    solutions[tallies[KEPT], :depth] = names[moves[:depth]]
                    solutions[tallies[KEPT], depth] = -1
                    tallies[KEPT] += 1
            for _ in range(min(path[depth], degrees[depth])):
                _pop_option(list_starts, words, masks, live[depth], branch_items[depth])
            resume_depth = resume_depth if depth < resume_depth else -1

        if path[depth] < degrees[depth]:
            if resume_depth < 0 and (work > budget or 0 < len(solutions) == tallies[KEPT]):
                tallies[DEPTH] = depth
                return
            # An option that has been tried stays out of its later siblings, so a repeated item finds each set once.
            moves[depth] = option = _pop_option(list_starts, words, masks, live[depth], branch_items[depth])
            here, below = live[depth], live[depth + 1]
            for word in range(len(here)):
                below[word] = here[word]
            for entry in range(starts[option], starts[option + 1]):
                item, friends = items[entry], agreeing[entry]
                needs[item] -= 1
                if needs[item] <= 0:
                    _rule_out(list_starts, words, masks, below, item, friends)
                if needs[item] == 0 and item < primary_count:
                    open_count -= 1
                    mover = order[open_count]
                    order[places[item]], places[mover] = mover, places[item]
                overdrawn += needs[item] < 0 and item < primary_count
            depth, is_new = depth + 1, True
        elif depth <= floor:
            tallies[DEPTH] = -1
            return
        else:
            depth, is_new = depth - 1, False
            for entry in range(starts[moves[depth] + 1] - 1, starts[moves[depth]] - 1, -1):
                item = items[entry]
                if needs[item] == 0 and item < primary_count:
                    if places[item] < open_count:
                        mover = order[places[item]]
                        order[open_count], places[mover] = mover, open_count
                    order[places[item]] = item
                    open_count += 1
                overdrawn -= needs[item] < 0 and item < primary_count
                needs[item] += 1
            path[depth] += 1


@kernel
def _fewest_ways(
    list_starts: Ints, words: Ints, masks: Ints, live: Ints, needs: Ints, weights: Ints, open_items: Ints
) -> tuple[int, int, np.int64]:
    """Return the ways to go on with the item that has fewest for its weight, that item, and the work done."""
    fewest, weight, chosen, words_read = 1 << 30, 1, -1, np.int64(0)
    for item in open_items:
        ways = 0
        for entry in range(list_starts[item], list_starts[item + 1]):
            ways += bit_count(live[words[entry]] & masks[entry])
        words_read += np.int64(list_starts[item + 1] - list_starts[item]) + 4
        if ways <= 1:
            return ways, item, words_read
        if ways * weight < fewest * weights[item]:
            fewest, weight, chosen = ways, weights[item], item
    return fewest if chosen >= 0 else 0, chosen, words_read


@kernel
def _pop_option(list_starts: Ints, words: Ints, masks: Ints, live: Ints, item: int) -> int:
    """Take an item's first live option out of the set."""
    for entry in range(list_starts[item], list_starts[item + 1]):
        bits = live[words[entry]] & masks[entry]
        if bits:
            live[words[entry]] ^= bits & ~(bits - _ONE)
            return 64 * int(words[entry]) + lowest_bit(bits)
    return -1


@kernel
def _rule_out(list_starts: Ints, words: Ints, masks: Ints, live: Ints, item: int, friends: int) -> None:
    """Drop an item's options, but for those in the list of `friends`, which give it the same colour."""
    friend, last_friend = list_starts[max(friends, 0)], list_starts[friends + 1]  # None, for friends of -1.
    for entry in range(list_starts[item], list_starts[item + 1]):
        dropped = masks[entry]
        if friend < last_friend and words[friend] == words[entry]:
            dropped ^= masks[friend]
            friend += np.uint32(1)
        live[words[entry]] &= ~dropped
