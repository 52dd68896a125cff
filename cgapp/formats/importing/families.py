"""Files that list each node with its parents: a model string, and the block languages NET, BIF and DSC."""

import re

from cgapp.errors import InputError
from cgapp.formats.importing.links import Links
from cgapp.formats.importing.matching import Matcher


def model_string_links(text: str, names: Matcher) -> Links:
    """Reads `[a][b|a][c|a:b]`, also as R prints it: in quotes, after `[1]`, or over several lines."""
    text = re.sub(r'^\[1\]\s+(?=")', "", text).strip("\"'")
    family = re.compile(r"\[([^\[\]|]+)(?:\|([^\[\]|]+))?\]")
    if rest := family.sub("", text).strip():
        raise InputError(f"The model string cannot be read near “{rest[:40]}”. Write it as [a][b|a][c|a:b].")
    links = Links()
    for child, parents in family.findall(text):
        found = names.find(child, child.strip())
        links.add_all([names.find(parent, parent.strip()) for parent in parents.split(":") if parent], [found])
    return links


def hugin_links(text: str, names: Matcher) -> Links:
    """Reads the heads of a NET file's potentials. A node is recognised by its name or by its label."""
    code, strings = _code(text, comment="%.*")
    spellings = _spellings(code, strings, r"node|decision|utility", r"\blabel\s*=")
    links = Links()
    for head in re.findall(r"\bpotential\s*\(([^()]*)\)", code):
        children, _, parents = ([spellings.get(node, [node]) for node in part.split()] for part in head.partition("|"))
        if parents:
            links.add_all((names.find(*node) for node in parents), (names.find(*node) for node in children))
    return links


def bif_links(text: str, names: Matcher) -> Links:
    """Reads the heads of the probability blocks of BIF or DSC. In DSC a node may also have a full name."""
    code, strings = _code(text, comment=r"//.*|/\*(?s:.*?)(?:\*/|\Z)")
    spellings = _spellings(code, strings, "node", r"\bname\s*[:=]")
    heads = re.findall(r"\bprobability\s*\(([^()]*)\)", code)
    declared = {name.strip() for name in re.findall(r"(?m)(?:^|\})[ \t]*(?:variable|node)[ \t]([^{}\n]+)", code)}
    if len(heads) < len(declared):
        raise InputError("The file is incomplete: a variable has no probability block. Save it again.")

    def find(word: str) -> str | None:
        node = strings[int(word[1:-1])] if re.fullmatch(r'"\d+"', word) else word
        return names.find(*spellings.get(node, [node]))

    links = Links()
    for head in heads:
        # With a bar, commas part the names, which may hold spaces; early BIF has spaces alone, and the child first.
        words = re.split(r"[|,]", head) if "|" in head or head.strip() in declared else head.split()
        words = [word.strip() for word in words if word.strip()]
        if words[1:]:
            links.add_all(map(find, words[1:]), [find(words[0])])
    return links


def _code(text: str, comment: str) -> tuple[str, list[str]]:
    """`text` without comments and with each string replaced by its number, and the strings."""
    strings: list[str] = []

    def set_aside(match: re.Match[str]) -> str:
        if not match[0].startswith('"'):
            return ""
        strings.append(match[0][1:-1])
        return f'"{len(strings) - 1}"'

    code = re.sub(rf'"(?:[^"\\\n]|\\.)*+"?|{comment}', set_aside, text)
    if code.count("{") != code.count("}") or not code.rstrip().endswith("}"):
        raise InputError("The file is incomplete: it breaks off in the middle of a block. Save it again.")
    return code, strings


def _spellings(code: str, strings: list[str], keywords: str, label: str) -> dict[str, list[str]]:
    """For each block that starts with one of the `keywords`, its name and then its label, if it has one."""
    spellings = {}
    for node, body in re.findall(rf"\b(?:{keywords})\s+([^\s{{}}]+)\s*\{{([^{{}}]*)", code):
        labels = [strings[int(place)] for place in re.findall(rf'{label}\s*"(\d+)"', body)]
        spellings[node] = [node, *filter(None, labels)]
    return spellings
