"""Select the source and target language for each model family."""

import re
from typing import Any, NamedTuple

import langcodes

_LANGUAGE_TOKEN = re.compile(r"__([a-z]{2,3})__|([a-z]{2,3}_[A-Za-z]{2,4})")
_T5_TASK = re.compile(r"translation_([a-z]+)_to_([a-z]+)")


class Prompt(NamedTuple):
    prefix: str = ""
    source_code: str | None = None
    """The tokenizer's `src_lang`."""
    forced_bos_token: str | None = None
    """The token that the output is forced to start with."""


def build_prompt(config: Any, tokenizer: Any, source: str, target: str, is_declared: bool) -> Prompt | None:
    """Return the prompt to translate from `source` to `target`, or None if the model does not support it.

    `is_declared` means that the user declared this direction as supported.
    """
    if config.model_type == "marian":
        return _build_marian_prompt(tokenizer, source, target, is_declared)
    if hasattr(tokenizer, "src_lang"):
        return _build_multilingual_prompt(tokenizer, source, target)
    for task, parameters in (getattr(config, "task_specific_params", None) or {}).items():
        if (match := _T5_TASK.fullmatch(task)) and match.groups() == (source, target):
            return Prompt(parameters.get("prefix", ""))
    return Prompt() if is_declared else None


def _build_marian_prompt(tokenizer: Any, source: str, target: str, is_declared: bool) -> Prompt | None:
    """Use the languages that `tokenizer` lists. A multi-target model needs the input prefix `>>code<<`."""
    codes = {token: token.strip("<>") for token in tokenizer.supported_language_codes}
    target_token = _find_language_key(target, codes)
    sources, targets = (
        re.split(r"[+,]", names or "") for names in (tokenizer.source_lang, tokenizer.target_lang)
    )
    has_source = is_declared or _find_language_key(source, dict(zip(sources, sources, strict=True)))
    has_target = (
        target_token
        if codes
        else is_declared or _find_language_key(target, dict(zip(targets, targets, strict=True)))
    )
    return Prompt(f"{target_token} " if target_token else "") if has_source and has_target else None


def _build_multilingual_prompt(tokenizer: Any, source: str, target: str) -> Prompt | None:
    """Use the per-language tokens of M2M100 and NLLB."""
    tokens = [*getattr(tokenizer, "lang_token_to_id", ()), *tokenizer.get_added_vocab()]
    codes = {token: match[1] or match[2] for token in tokens if (match := _LANGUAGE_TOKEN.fullmatch(token))}
    source_token, target_token = _find_language_key(source, codes), _find_language_key(target, codes)
    return Prompt("", codes[source_token], target_token) if source_token and target_token else None


def _find_language_key(language: str, codes: dict[str, str]) -> str | None:
    """Return the key of `codes` whose value denotes `language` in any notation: `fa`, `fas`, `pes_Arab`."""
    canonical = _canonicalize_code(language)
    return next(
        (key for key, code in codes.items() if canonical and _canonicalize_code(code) == canonical), None
    )


def _canonicalize_code(code: str) -> str | None:
    return langcodes.get(code).prefer_macrolanguage().language if langcodes.tag_is_valid(code) else None
