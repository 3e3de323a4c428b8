"""The list of a *Try this*, as clicks under a lab."""

from html import escape

from bs4 import Comment, Tag

from siht_edu.course.book.shots import NAMED, read_settings
from siht_edu.course.slides.blocks import Block


def clicks(items: Block) -> list[Block]:
    """A list that has neither bold words nor settings is ordinary text, and gives none."""
    if not (items.element.strong or NAMED.search(items.html)):
        return []
    return [c for item in items.element.find_all("li", recursive=False) for c in _clicks(item)]


def _clicks(item: Tag) -> list[Block]:
    """A click for each setting that an item names, with the bold words that last came before it."""
    commands: list[tuple[list[str], list[str]]] = [([], [])]  # bold words, and then settings
    for node in list(item.descendants):
        if isinstance(node, Tag) and node.name == "strong":
            if commands[-1][1]:
                commands.append(([], []))
            commands[-1][0].append(node.decode_contents())
        elif isinstance(node, Comment) and (named := NAMED.fullmatch(f"<!--{node.extract()}-->")):
            commands[-1][1].append(named[1])
    return [
        _click(" ".join(words) or item.decode_contents(), keywords)
        for words, settings in commands
        for keywords in settings or [""]
    ]


def _click(command: str, keywords: str) -> Block:
    """The attribute holds the settings for deck.js to hand to the lab."""
    command = command.strip().rstrip(",.:;")
    text = f"<b>Try this.</b> {command[:1].upper()}{command[1:]}."
    if not keywords:
        return Block("try", f"<p>{text}</p>")
    try:
        settings = escape(repr(read_settings(keywords)))
    except ValueError as error:  # a slip in a comment does not end the lecture
        return Block("try", f"<p>{text} {escape(str(error))}</p>")
    return Block("try", f'<p data-settings="{settings}">{text}</p>')
