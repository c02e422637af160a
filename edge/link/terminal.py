"""The serial console: JSON lines for programs, and a prompt for people."""

from collections.abc import Callable, Iterable

from pydantic_core import to_json

from edge.domains.blackjack.unzoned import DRAW_ZONES
from edge.errors import InputError
from edge.link import dialogues, words
from edge.link.dialogues import Dialogue
from edge.link.dispatcher import MAX_REQUEST_BYTES, Dispatcher, Reply, failure
from edge.link.echo import IsPublic, echo_of_answer, echo_of_command
from edge.link.line_editor import MAX_TYPED_BYTES, LineEditor, Signal
from edge.text import printable

PROMPT = "catwalk> "
GREETING = "Type setup to be guided, status to see how things are, or help."
EXTRA_HELP = {
    "setup": "Be asked for the device's id, camera, game, broker and credentials.",
    "set KEY": "Be asked for the value: for a password, or to paste a certificate.",
}


class Terminal:
    """Says nothing until it is spoken to, and never interrupts a program."""

    def __init__(
        self, dispatcher: Dispatcher, is_text: words.IsText, is_public: IsPublic, write: Callable[[str], None]
    ) -> None:
        self._dispatcher, self._is_text, self._is_public, self._write = dispatcher, is_text, is_public, write
        self._editor = LineEditor(write, self._echo_of)
        self._dialogue: Dialogue[words.Request] | None = None
        self._prompted = self._greeted = False

    def feed(self, data: bytes) -> None:
        for line in self._editor.feed(data):
            if self._editor.from_program:
                self._serve_program(line)
            else:
                self._serve_person(line)

    def notify(self, news: str) -> None:
        """Tells a person at the prompt, and restores what they were typing."""
        if self._prompted and not self._dialogue:
            self._write(f"\r\n{printable(news)}\r\n{PROMPT}")
            self._editor.redraw()

    def _echo_of(self, line: str) -> str:
        return echo_of_answer(line) if self._dialogue else echo_of_command(line, self._is_public)

    def _serve_program(self, line: bytes | Signal) -> None:
        if self._prompted:
            self._write("\r\n")
        self._prompted, self._dialogue = False, None
        if line is Signal.TOO_LONG:
            self._send_json(failure(f"The command is over the limit of {MAX_REQUEST_BYTES >> 20} MB."))
        elif isinstance(line, bytes):
            self._dispatcher.handle(line, "serial", self._send_json)

    def _send_json(self, reply: Reply) -> None:
        self._write(to_json(reply).decode() + "\r\n")

    def _serve_person(self, line: bytes | Signal) -> None:
        dialogue, self._dialogue, self._editor.hidden = self._dialogue, None, False
        try:
            if line is Signal.TOO_LONG:
                raise InputError(f"A typed line may have {MAX_TYPED_BYTES} characters. Send longer ones as JSON.")
            if isinstance(line, bytes) and dialogue:
                self._converse(dialogue, line.decode(errors="replace"))
            elif isinstance(line, bytes):
                self._interpret(words.split(line.decode("utf-8-sig", errors="replace")))
        except InputError as error:
            self._show(failure(str(error)))
        if not self._dialogue:
            self._write(PROMPT)
        self._prompted = True

    def _interpret(self, typed: list[str]) -> None:
        match [word.lower() for word in typed]:
            case []:
                self._say([] if self._greeted else [GREETING])
                self._greeted = True
            case ["help" | "?", *_]:
                self._say(words.help_lines(EXTRA_HELP))
            case ["setup"]:
                self._converse(self._setup(), None)
            case ["set", key] if "=" not in key:
                self._converse(self._set(printable(key)), None)
            case _:
                self._send(words.parse(typed, self._is_text))

    def _setup(self) -> Dialogue[words.Request]:
        replies: list[Reply] = []
        self._dispatcher.handle(b'{"command": "get"}', "serial", replies.append)
        values = yield from dialogues.setup(replies[0]["config"])
        if values.get("scene.zones_later"):
            self._say([f"No game is watched until this table has zones. {DRAW_ZONES}"])
        return {"command": "set", "values": values}

    def _set(self, key: str) -> Dialogue[words.Request]:
        words.parse(["set", key, ""], self._is_text)  # Raises if the key has run into its value.
        if not (value := (yield from dialogues.value_of(key, hidden=not self._is_public(key)))):
            raise InputError("Nothing was typed, so nothing has changed.")
        return words.parse(["set", key, value], self._is_text)

    def _converse(self, dialogue: Dialogue[words.Request], answer: str | None) -> None:
        try:
            question = next(dialogue) if answer is None else dialogue.send(answer)
        except StopIteration as end:
            self._send(end.value)
        else:
            self._dialogue, self._editor.hidden = dialogue, question.hidden
            self._write(question.prompt)

    def _send(self, request: words.Request) -> None:
        self._dispatcher.handle(to_json(request), "serial", self._show)

    def _show(self, reply: Reply) -> None:
        self._say(words.render(reply))

    def _say(self, lines: Iterable[str]) -> None:
        self._write("".join(f"{line}\r\n" for line in lines))
