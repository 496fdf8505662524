"""Print the script that completes commands and options in your shell.

bash, in ~/.bashrc:   eval "$(worldmodel completion bash)"
zsh, after compinit:  eval "$(worldmodel completion zsh)"
fish:                 worldmodel completion fish > ~/.config/fish/completions/worldmodel.fish
"""

from argparse import REMAINDER, SUPPRESS, ArgumentParser, Namespace
from collections.abc import Iterable

from worldmodel.cli.main import command_names, parser_of

GROUP = "Upkeep"

# Each asks us what may follow the words so far, so a script that was saved once stays right after an upgrade.
SCRIPTS = {
    "bash": """_worldmodel() {
  local words=$(worldmodel completion bash --after "${COMP_WORDS[@]:1:COMP_CWORD-1}")
  COMPREPLY=($(compgen -W "$words" -- "${COMP_WORDS[COMP_CWORD]}"))
}
complete -o default -F _worldmodel worldmodel""",
    "zsh": """_worldmodel() {
  compadd -- $(worldmodel completion zsh --after ${words[2,CURRENT-1]}) || _files
}
compdef _worldmodel worldmodel""",
    "fish": "complete -c worldmodel -a '(worldmodel completion fish --after (commandline -opc)[2..])'",
}


def arguments(parser: ArgumentParser) -> None:
    parser.add_argument("shell", choices=SCRIPTS)
    parser.add_argument("--after", nargs=REMAINDER, help=SUPPRESS)


def run(args: Namespace) -> None:
    print(SCRIPTS[args.shell] if args.after is None else "\n".join(following(args.after)))


def following(words: list[str]) -> Iterable[str]:
    if not words:
        return command_names()
    if words[0] not in command_names():
        return ()
    parser = parser_of(words[0])
    for word in words[1:]:
        for action in parser._actions:
            if isinstance(action.choices, dict) and isinstance(below := action.choices.get(word), ArgumentParser):
                parser = below
    actions = [action for action in parser._actions if action.help != SUPPRESS]
    for action in actions:
        if words[-1] in action.option_strings and action.nargs != 0:
            return map(str, action.choices or ())
    return [str(word) for action in actions for word in action.option_strings or action.choices or ()]
