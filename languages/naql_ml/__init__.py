"""The Malayalam language pack."""

from pathlib import Path

from naql.plugin import LanguagePack, LegacyEncoding, hookimpl, load_pack
lazy from naql_ml.legacy_fonts import MAP_NAMES_BY_FONT, MalayalamEncoding


@hookimpl
def naql_languages() -> list[LanguagePack]:
    return [load_pack(Path(__file__).parent)]


@hookimpl
def naql_legacy_encodings() -> list[LegacyEncoding]:
    (pack,) = naql_languages()
    return [MalayalamEncoding(pattern, names, pack) for pattern, names in MAP_NAMES_BY_FONT.items()]
