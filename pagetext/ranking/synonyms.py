"""English words that a question and its answer often use for the same thing."""

SYNONYMS = tuple(
    group.split()
    for group in (
        "allow permit",
        "change modify alter",
        "check verify",
        "choose select pick",
        "decrease reduce",
        "disable deactivate",
        "enable activate",
        "fetch retrieve",
        "find locate",
        "fix resolve troubleshoot repair",
        "folder directory",
        "hide conceal",
        "increase raise",
        "keep leave preserve retain",
        "newest latest",
        "picture image photo",
        "prevent avoid",
        "remove delete erase",
        "run execute",
        "save store",
        "show display",
        "sound audio",
        "start launch begin",
        "stop cancel abort",
        "undo revert",
    )
)
