"""The table of packs that an analyzer uses."""

from collections.abc import Callable, Sequence
from dataclasses import replace

from naql.errors import make_unknown_name_error
from naql.text.pack import UNDETERMINED, LanguagePack
from naql.text.spelling import SpellingRules

NO_PACK = 0


class PackTable:
    """Assigns pack ids: first the Unicode defaults, then the regular packs, then the fallback packs.

    A fallback pack handles a language that has no pack but whose script has one. It uses the spelling rules
    of the script's default pack, so that a quotation in such a language matches its source.
    """

    def __init__(self, packs: Sequence[LanguagePack], language: str | None, any_language: bool) -> None:
        default_packs: dict[str, LanguagePack] = {}
        for pack in sorted(packs, key=lambda pack: not _has_script_rules(pack)):
            for script in pack.scripts:
                default_packs.setdefault(script, pack)
        codes = [UNDETERMINED, *(pack.code for pack in packs)]
        if language is not None and language not in codes and not any_language:
            raise make_unknown_name_error("language", language, codes)
        lacks_pack = language is not None and language not in codes[1:]
        code = language if language and lacks_pack else UNDETERMINED

        self.packs = [LanguagePack(code), *(_inherit_script_rules(pack, default_packs) for pack in packs)]
        self.selected_pack_id = None if language is None else NO_PACK if lacks_pack else codes.index(language)
        self._regular_pack_ids = range(1, len(self.packs))
        self.fallback_pack_ids = {
            script: len(self.packs) + index for index, script in enumerate(default_packs)
        }
        self.packs += [
            LanguagePack(
                code,
                look_alikes=default_pack.look_alikes,
                skeleton=_make_skeleton_transform(default_pack),
                spelling=default_pack.spelling,
            )
            for default_pack in default_packs.values()
        ]

    def get_candidate_ids(self, script: str) -> list[int]:
        """Return the ids of the regular packs that declare `script`."""
        return [pack_id for pack_id in self._regular_pack_ids if script in self.packs[pack_id].scripts]


def _has_script_rules(pack: LanguagePack) -> bool:
    return bool(pack.look_alikes) or pack.skeleton != SpellingRules()


def _inherit_script_rules(pack: LanguagePack, default_packs: dict[str, LanguagePack]) -> LanguagePack:
    """Return `pack`, with the look-alikes and skeleton of its script's default pack if it has neither."""
    default_pack = default_packs[pack.scripts[0]] if pack.scripts else pack
    if _has_script_rules(pack) or not _has_script_rules(default_pack):
        return pack
    return replace(
        pack, look_alikes=default_pack.look_alikes, skeleton=_make_skeleton_transform(default_pack)
    )


def _make_skeleton_transform(default_pack: LanguagePack) -> Callable[[str], str]:
    return lambda lines: "\n".join(
        default_pack.compute_skeletons(default_pack.normalize_words(lines.split("\n")))
    )
