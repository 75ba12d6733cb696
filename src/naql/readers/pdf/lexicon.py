"""Use the language packs' word lists to repair missing Unicode mappings and to detect wrong ones."""

import re
import unicodedata
from collections import Counter, defaultdict
from functools import cache

import regex

from naql.readers.mojibake import REPLACEMENT_CHARACTER
from naql.readers.pdf.order import CONSONANT_CLUSTER, PRE_BASE_CANDIDATE, reorder_pre_base_signs
from naql.readers.pdf.placeholders import PRE_BASE_PREFIX, UNMAPPED, UNMAPPED_GLYPH
from naql.readers.sentinels import PAGE_START
lazy from naql.registry.packs import load_available_packs
lazy from naql.text.characters import script_of
lazy from naql.text.pack import LanguagePack

_MAX_ROUNDS = 3
_MAX_CONTEXTS_PER_GLYPH = 25
_MAX_GLYPHS = 400
_MAX_COMPLETION_LENGTH = 7
_SAMPLE_LENGTH = 20_000
_SAMPLE_WORD_COUNT = 500
_MIN_VOCABULARY_SIZE = 10_000

_BULLET = re.compile(rf"(?<=[\n{PAGE_START}]){UNMAPPED} (?!{UNMAPPED})")
_REPEATED_GLYPH = re.compile(rf"({UNMAPPED})\1+")
_WORD = regex.compile(rf"(?:[\p{{L}}\p{{M}}\p{{Join_Control}}]|{UNMAPPED})+")
_UNCASED_WORD = regex.compile(r"\p{Lo}[\p{Lo}\p{M}\p{Join_Control}]{3,}")
_UNMAPPED_IN_WORD = regex.compile(rf"[\p{{L}}\p{{M}}]{UNMAPPED}|{UNMAPPED}\p{{L}}")
_CONSONANT_CLUSTER = regex.compile(CONSONANT_CLUSTER)


def resolve_unmapped_glyphs(text: str) -> str:
    """Replace the unmapped glyphs in `text` with letters, and put Indic signs in logical order.

    Typesetters often leave ligatures, conjuncts and kashidas unmapped. A glyph gets the letters that turn
    most of the words containing it into known words, or `REPLACEMENT_CHARACTER` if that is ambiguous.
    """
    text = _BULLET.sub("", text)
    logical_text = reorder_pre_base_signs(text)
    if not UNMAPPED_GLYPH.search(logical_text):
        return logical_text
    if not _UNMAPPED_IN_WORD.search(logical_text):
        return UNMAPPED_GLYPH.sub(REPLACEMENT_CHARACTER, logical_text)
    text = text.translate(_find_kashidas(text))
    logical_text = reorder_pre_base_signs(text)
    pack = detect_pack(_WORD.findall(logical_text[:_SAMPLE_LENGTH]))
    for _ in range(_MAX_ROUNDS):
        glyph_map = _infer_glyph_map(logical_text, pack) if pack else {}
        if not glyph_map:
            break
        text = text.translate(glyph_map)
        logical_text = reorder_pre_base_signs(text)
    return UNMAPPED_GLYPH.sub(REPLACEMENT_CHARACTER, logical_text)


def has_wrong_unicode_map(text: str) -> bool:
    """Return whether `text` uses a pack's alphabet but contains almost none of its words.

    Cased scripts are not tested, because many languages without a pack use exactly the same alphabet.
    """
    words = _UNCASED_WORD.findall(text[:_SAMPLE_LENGTH])
    words = words[:: len(words) // _SAMPLE_WORD_COUNT + 1]
    pack = detect_pack(words) if len(words) >= 40 else None
    if pack is None or len(pack.frequencies) < _MIN_VOCABULARY_SIZE:
        return False
    forms = pack.normalize_words(words)
    if sum(form in pack.frequencies for form in forms) >= 0.15 * len(forms):
        return False
    letters, alphabet = "".join(forms), _compute_alphabet(pack)
    return sum(letter not in alphabet for letter in letters) < 0.01 * len(letters)


def is_spelled_backwards(text: str) -> bool:
    """Return whether clearly more of the words of `text` are known when their letters are reversed."""
    words = _UNCASED_WORD.findall(text[:_SAMPLE_LENGTH])
    reversed_words = [word[::-1] for word in words]
    pack = detect_pack(words + reversed_words)
    if pack is None:
        return False
    forward_count, backward_count = (
        sum(form in pack.frequencies for form in pack.normalize_words(sample))
        for sample in (words, reversed_words)
    )
    return backward_count > 2 * forward_count + 2


def detect_pack(words: list[str]) -> LanguagePack | None:
    """Return the pack for the dominant script of `words` in which they are most frequent, or None."""
    script_counts: Counter[str | None] = Counter()
    for letter, count in Counter("".join(words)).items():
        script_counts[script_of(letter)] += count
    del script_counts[None]
    dominant_script = max(script_counts, key=script_counts.__getitem__, default=None)
    packs = [pack for pack in load_available_packs() if dominant_script in pack.scripts and pack.frequencies]
    return max(
        packs,
        key=lambda pack: sum(pack.frequencies.get(form, 0) for form in pack.normalize_words(words)),
        default=None,
    )


def _find_kashidas(text: str) -> dict[int, str]:
    """Return a translation table that deletes the unmapped kashidas of `text`.

    Unlike a letter, a kashida is often repeated, to justify the line.
    """
    words = _WORD.findall(text)
    glyph_counts = Counter(UNMAPPED_GLYPH.findall(text))
    repeat_counts = Counter(
        glyph
        for word in words
        if len(UNMAPPED_GLYPH.sub("", word)) > 1
        for glyph in _REPEATED_GLYPH.findall(word)
    )
    return {
        ord(glyph): ""
        for glyph, count in repeat_counts.items()
        if count > 1 and count > 0.1 * glyph_counts[glyph]
    }


def _infer_glyph_map(text: str, pack: LanguagePack) -> dict[int, str]:
    """Return a translation table from the unmapped glyphs of `text` to the letters inferred from `pack`."""
    contexts_by_glyph: defaultdict[str, list[tuple[str, str]]] = defaultdict(list)
    for word in sorted(dict.fromkeys(_WORD.findall(text)), key=lambda word: abs(len(word) - 7)):
        glyphs = UNMAPPED_GLYPH.findall(word)
        if len(glyphs) == 1 and len(word) > 2 and len(contexts_by_glyph[glyphs[0]]) < _MAX_CONTEXTS_PER_GLYPH:
            prefix, _, suffix = word.partition(glyphs[0])
            contexts_by_glyph[glyphs[0]].append((prefix, suffix))
    top_glyphs = sorted(contexts_by_glyph, key=lambda glyph: -len(contexts_by_glyph[glyph]))[:_MAX_GLYPHS]
    inferences = ((glyph, _infer_letters(contexts_by_glyph[glyph], pack)) for glyph in top_glyphs)
    return {ord(glyph): letters for glyph, letters in inferences if letters is not None}


def _infer_letters(contexts: list[tuple[str, str]], pack: LanguagePack) -> str | None:
    """Return the letters that best complete the (prefix, suffix) `contexts`, or None if that is ambiguous.

    A context divides one vote among its completions, so one with few completions has the most influence.
    """
    votes: defaultdict[str, float] = defaultdict(float)
    context_counts: Counter[str] = Counter()
    for context in contexts:
        prefix, suffix = normalize_context(context, pack)
        completions = find_completions(prefix, suffix, pack)
        if cluster := _CONSONANT_CLUSTER.match(suffix):
            post_cluster_completions = find_completions(prefix + cluster[0], suffix[cluster.end() :], pack)
            completions |= {
                PRE_BASE_PREFIX + letters: weight
                for letters, weight in post_cluster_completions.items()
                if PRE_BASE_CANDIDATE.fullmatch(letters)
            }
        total_weight = sum(completions.values())
        for letters, weight in completions.items():
            votes[letters] += weight / total_weight
            context_counts[letters] += 1
    if not votes:
        return None
    best, *runners_up = sorted(votes, key=lambda letters: -votes[letters])
    is_unambiguous = votes[best] > max(0.75, 1.5 * votes[runners_up[0]] if runners_up else 0)
    return best if is_unambiguous and context_counts[best] >= 0.3 * len(contexts) else None


def normalize_context(context: tuple[str, str], pack: LanguagePack) -> list[str]:
    """Return the prefix and the suffix in `context`, spelled as `find_completions` expects."""
    return [unicodedata.normalize("NFD", part) for part in pack.normalize_words(list(context))]


def find_completions(prefix: str, suffix: str, pack: LanguagePack) -> dict[str, float]:
    """Return the infixes that form a known word with `prefix` and `suffix`, weighted by its frequency."""
    # A regex search is fast when it starts with a long literal, so search backwards if `suffix` is longer.
    step = 1 if len(prefix) >= len(suffix) else -1
    head, tail = (prefix, suffix) if step == 1 else (suffix[::-1], prefix[::-1])
    pattern = rf"\n{re.escape(head)}(\S{{0,{_MAX_COMPLETION_LENGTH}}}){re.escape(tail)} (\S+)"
    return {
        letters[::step]: 3 ** float(zipf)
        for letters, zipf in re.findall(pattern, _format_word_list(pack, step))
    }


@cache
def _format_word_list(pack: LanguagePack, step: int) -> str:
    """Return one `word zipf` line per word of `pack`. The words are reversed if `step` is -1."""
    entries = pack.frequencies.items()
    return "".join(f"\n{unicodedata.normalize('NFD', form)[::step]} {zipf}" for form, zipf in entries)


@cache
def _compute_alphabet(pack: LanguagePack) -> frozenset[str]:
    counts = Counter("".join(pack.frequencies))
    return frozenset(letter for letter, count in counts.items() if count > len(pack.frequencies) / 2000)
