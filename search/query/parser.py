"""From the text of a query to its nodes."""

import re
from collections.abc import Callable, Collection, Iterator, Sequence
from dataclasses import replace
from functools import cache
from itertools import groupby, pairwise
from typing import cast

from lark import Lark, Token, Tree, UnexpectedCharacters, UnexpectedToken

from db.tokens import field_name
from search.errors import QueryError
from search.query import readers
from search.query.binding import Bodies, Individual
from search.query.english import sentence
from search.query.english.phrases import Places, find_phrases
from search.query.fields import COLUMN, FIELDS, SPELLINGS, Field, catalogue_field
from search.query.nodes import EVERYTHING, Node, all_of, any_of, negated
from search.query.values import Misread, Value, closest, quote_always, unquote

MAX_LENGTH = 10_000
MAX_DEPTH = 50
MAX_VECTOR_SEARCHES = 24

_MOST_FIXES = 6
_QUOTES = '"“”„«'
_FIELD = re.compile(r"\+?(.*?)\s*[:：]\s*([<>=≤≥]{0,2})\s*(.*)", re.DOTALL)
_OPERATORS = {"==": "=", "=>": ">=", "=<": "<=", "≥": ">=", "≤": "<="}
_TYPES = {"or": "_OR", "and": "AND", "not": "NOT"}
_EXCLUDING = ("without", "except", "excluding")
_SIGNS = {"|": "_OR", "||": "_OR", "&&": "AND"}


def parse(
    query: str, catalogue_columns: Callable[[], Collection[str]] = tuple, places: Places = tuple
) -> Node:
    """`catalogue_columns` is asked only about a field that is not built in."""
    if len(query) > MAX_LENGTH:
        raise QueryError(f"A query may have {MAX_LENGTH:,} characters at most.", query, MAX_LENGTH)
    try:
        node = _Reader(query, catalogue_columns, places).read()
    except QueryError as error:
        error.suggestion = _mended(error.suggestion, catalogue_columns)
        raise
    if node.vector_searches > MAX_VECTOR_SEARCHES:
        message = f"A query may ask for {MAX_VECTOR_SEARCHES} different things by their look, at most."
        raise QueryError(f"{message} Use keyword: or text: for a long list of words.", query)
    return node


def _mended(query: str | None, catalogue_columns: Callable[[], Collection[str]]) -> str | None:
    """With its further faults mended too, so that a fix that is offered always parses."""
    for _ in range(_MOST_FIXES):
        try:
            _Reader(query or "", catalogue_columns, tuple).read()
        except QueryError as error:
            query = error.suggestion
        else:
            return query
    return None


@cache
def _grammar() -> Lark:
    return Lark.open_from_package(__package__, "grammar.lark", parser="lalr", lexer="basic")


class _Reader:
    def __init__(self, query: str, catalogue_columns: Callable[[], Collection[str]], places: Places) -> None:
        self._query = query
        self._catalogue_columns = catalogue_columns
        self._places = places

    def read(self) -> Node:
        tokens = _mark_operators(list(self._tokens()))
        parser = _grammar().parse_interactive()
        last = None
        try:
            for token in tokens:
                parser.feed_token(token)
                last = token
            tree = parser.feed_token(Token("$END", ""))
        except UnexpectedToken as error:
            raise self._misplaced(last, error.token) from None
        node = self._node(tree, None)
        if node == EVERYTHING and self._query.strip() and not re.search(r"[\w*]", self._query):
            raise QueryError("There is nothing here to search for. An empty query matches all.", self._query)
        return node

    def _tokens(self) -> Iterator[Token]:
        opened: list[Token] = []
        try:
            for token in _grammar().lex(self._query):
                if token.type in ("OPEN", "FIELD_OPEN"):
                    opened.append(token)
                    if len(opened) > MAX_DEPTH:
                        raise self._error(f"Brackets may be {MAX_DEPTH} deep at most.", token)
                elif token.type == "_CLOSE":
                    if not opened:
                        raise self._error("This bracket closes nothing.", token, "")
                    opened.pop()
                yield token
        except UnexpectedCharacters as error:
            at = error.pos_in_stream or 0
            closed = (
                self._query.rstrip() + '"'
                if self._query[at] in _QUOTES and self._query[at + 1 :].strip()
                else None
            )
            raise QueryError("This quote is never closed.", self._query, at, suggestion=closed) from None
        if opened:
            at = (opened[-1].end_pos or 1) - 1
            closed = self._query.rstrip() + ")" * len(opened) if self._query[at + 1 :].strip() else None
            raise QueryError("This bracket is never closed.", self._query, at, suggestion=closed)

    def _misplaced(self, last: Token | None, token: Token) -> QueryError:
        if last is not None and last.type in ("_OR", "AND", "NOT"):
            return self._error(f"Something must follow {last}.", last, "")
        if token.type == "_CLOSE":
            return self._error("There is nothing between these brackets.", token)
        return self._error(f"Something must come before {token}.", token, "")

    def _error(self, message: str, token: Token, fix: str | None = None, length: int = 0) -> QueryError:
        """`fix` takes the token's place in the suggested query."""
        start = token.start_pos or 0
        mended = None if fix is None else (self._query[:start] + fix + self._query[token.end_pos :]).strip()
        return QueryError(message, self._query, start, length or len(token.rstrip()), mended or None)

    def _node(self, tree: Tree[Token] | Token, field: Field | None) -> Node:
        """`field` is the one whose brackets the tree stands in, as in `keyword:(cat OR dog)`."""
        if isinstance(tree, Token):
            return self._term(tree, field)
        first, last = (tree.children[0], tree.children[-1]) if tree.children else (None, None)
        if first is None or last is None:
            return EVERYTHING
        if tree.data == "negation":
            node = self._node(last, field)
            return negated(node) if len(tree.children) % 2 == 0 else node
        if tree.data == "group" and isinstance(first, Token):
            field = self._field(first) if first.type == "FIELD_OPEN" else field
            if field is FIELDS["individual"]:
                return Individual(self._node(last, None))
            return self._bodies(last) if field is FIELDS["bodies"] else self._node(last, field)
        if tree.data == "all":
            return all_of(self._side_by_side(tree, field))
        return any_of(self._node(child, field) for child in tree.children)

    def _bodies(self, inside: Tree[Token] | Token) -> Node:
        """The brackets of `bodies:`, which may open with a count."""
        terms = cast(Tree[Token], cast(Tree[Token], inside).children[0]).children
        if isinstance(terms[0], Token) and terms[0].type == "WORD" and re.match(r"[<>=≤≥.\d]", terms[0]):
            counted = cast(Bodies, self._term(cast(Token, terms.pop(0)), FIELDS["bodies"]))
            return replace(counted, each=self._node(inside, None))
        return Bodies(self._node(inside, None))

    def _side_by_side(self, tree: Tree[Token], field: Field | None) -> Iterator[Node]:
        runs = [
            (kind, list(run))
            for kind, run in groupby(tree.children, lambda each: getattr(each, "type", None))
        ]
        for (kind, run), (following, _) in pairwise([*runs, ("AND", [])]):
            if kind == "WORD" and field is None:
                words = [self._bare(cast(Token, word)) for word in run]
                yield sentence.read(
                    words, self._places, before_term=following in ("PHRASE", "FIELD", "PREFIX")
                )
            elif kind != "AND":
                yield from (self._node(child, field) for child in run if child not in (",", ";"))

    def _bare(self, word: Token) -> str:
        if found := re.match(r"([a-z]+)[<>=≤≥]", word, re.IGNORECASE):
            if found[1].lower() in FIELDS:
                raise self._error("A field needs a colon.", word, f"{found[1]}:{word[len(found[1]) :]}")
        elif re.search(r"[^\W\d]:\S", word):
            raise self._error(
                "This is no field. To search for it as text, quote it.", word, quote_always(word)
            )
        if "*" in word:
            raise self._error(
                "A * can stand only at the end of a word.", word, word.strip("*").split("*")[0] + "*"
            )
        return str(word)

    def _term(self, token: Token, field: Field | None) -> Node:
        written, operator = str(token), ""
        if token.type == "FIELD":
            field = self._field(token)
            _, operator, written = _split(token)
        elif field and (compared := re.fullmatch(r"([<>=≤≥]{1,2})(.*)", written)):
            operator, written = compared.groups()
        elif field is None and token.type == "WORD":
            return sentence.read_word(self._bare(token))
        elif field is None and written == "*":
            return EVERYTHING
        try:
            return (field.read if field else readers.phrase)(_value(field, operator, written, token))
        except Misread as error:
            fix = error.fix or (field and sentence.as_term(field.name, operator, written.strip(_QUOTES)))
            raise self._error(str(error), token, fix or None) from None

    def _field(self, token: Token) -> Field:
        typed, operator, written = _split(token)
        name = field_name(typed)
        if field := FIELDS.get(SPELLINGS.get(name, name)):
            return field
        columns = self._catalogue_columns()
        column = field_name(typed[len(COLUMN) :]) if typed.lower().startswith(COLUMN) else name
        if column in columns:
            return catalogue_field(column)
        meant = {other: each.name for each in FIELDS.values() for other in each.mistaken_as}.get(name)
        meant = meant or closest(name, [*FIELDS, *columns])
        fix = f"{meant}:{operator}{written}" if meant else quote_always(token.strip())
        message = f"There is no field “{typed}”. To search for text that holds a colon, quote it."
        raise self._error(message, token, fix if meant or token.type == "FIELD" else None, len(typed))


def _split(token: Token) -> tuple[str, ...]:
    """A field's name, operator and value, as typed."""
    found = _FIELD.fullmatch(token)
    return found.groups() if found else ()


def _value(field: Field | None, operator: str, written: str, token: Token) -> Value:
    if written[:1] not in _QUOTES:
        written = written.rstrip(",;")
    prefix = written.endswith("*")
    raw = written.removesuffix("*")
    if raw and (raw[0] in _QUOTES or re.fullmatch(r"['‘].*['’]", raw, re.DOTALL)):
        raw = unquote(raw)
    elif "*" in raw.lstrip("*") and not (field and field.name.endswith("like")):
        raise Misread("A * can stand only at the end of a word.")
    elif field is FIELDS["keyword"] and re.search(r"[^\W\d][,;]\w", raw):
        listed = re.sub("[,;]+", " ", written)
        raise Misread(
            "Several keywords go in brackets, and one with a comma in quotes.", f"keyword:({listed})"
        )
    if not raw.strip():
        example = f", as in {field.examples[0]}" if field and field.examples else ""
        raise Misread(
            f"{field.name}: needs a value{example}." if field else "There is nothing in these quotes."
        )
    place = token.start_pos or 0, len(token)
    return Value(field.name if field else "", raw, _OPERATORS.get(operator, operator), prefix, place)


def _mark_operators(tokens: list[Token]) -> list[Token]:
    """Gives each WORD that is an operator or a prefix its own type: "NOT dog", but "not people"."""
    in_field = [False]
    for token in tokens:
        if token.type in ("OPEN", "FIELD_OPEN"):
            in_field.append(in_field[-1] or token.type == "FIELD_OPEN")
        elif token.type == "_CLOSE":
            in_field.pop()
        elif token.type == "WORD":
            if token.endswith("*"):
                token.type = "PREFIX"
            elif token in _SIGNS:
                token.type = _SIGNS[token]
            elif in_field[-1]:
                token.type = _TYPES.get(token.lower(), "WORD")

    for token, following in pairwise(tokens):  # As in `beach without keyword:dog`.
        if token.lower() in _EXCLUDING and following.type in ("FIELD", "FIELD_OPEN", "PHRASE", "OPEN"):
            token.type = "NOT"
    plain = [token.type == "WORD" for token in tokens]
    for is_plain, places in groupby(range(len(tokens)), plain.__getitem__):
        run = list(places)
        if is_plain and any(tokens[place].lower() in _TYPES for place in run):
            _mark_run(tokens, run)
    return tokens


def _mark_run(tokens: Sequence[Token], run: Sequence[int]) -> None:
    """In capitals it is an operator, and otherwise only beside something that is no plain word."""
    phrases = list(find_phrases([tokens[place] for place in run]))
    in_phrase = {run[word] for phrase in phrases for word in range(phrase.start, phrase.end)}
    worn = (run[phrase.start] - 1 for phrase in phrases if phrase.field == "someone" and phrase.start)
    in_phrase |= {place for place in worn if tokens[place] == "NOT"}  # "Man NOT wearing a hat"
    for place in reversed(run):  # So that in "a or not keyword:b" the "or" sees an operator after it.
        token = tokens[place]
        kind = _TYPES.get(token.lower())
        if kind is None or place in in_phrase:
            continue
        before = tokens[place - 1].type if place else "OPEN"
        after = tokens[place + 1].type if place + 1 < len(tokens) else "_CLOSE"
        if kind == "NOT":
            is_operator = after not in ("WORD", "_CLOSE", "_OR", "AND")
        else:
            at_an_end = before in ("OPEN", "_OR", "AND", "NOT") or after == "_CLOSE"
            is_operator = not at_an_end and (before != "WORD" or after != "WORD")
        if is_operator or token.isupper():
            token.type = kind
