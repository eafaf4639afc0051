"""Random Ganesha configurations, in the many spellings and layouts that its grammar allows."""

from pathlib import Path

DIRECTORIES = ["a", "b.2", "c d", "e;f#g", 'h"i', "jü", "k\\l", "m{n}", "o'p"]
ADDRESSES = ["10.1.0.1", "10.1.0.77", "10.1.0.200", "10.2.0.1", "fd00::1", "fd00:1::1"]
_CLIENTS = [
    *ADDRESSES,
    *("10.1.0.0/24", "10.1.0.64/26", "10.1.0.9/25", "10.0.0.0/8", "fd00::/64", "FD00:0::/16"),
    *("*", "0.0.0.0", "0.0.0.0/1", "10.1.0.1/32"),
]
_BLANKS = [" ", " ", " ", "", "\n", "\t", "\r\n", "\f", " # EXPORT { \"; it's }\n", "#%include x\n"]
_NOISE = [*"{};,=#\"'%*-~/\\ \n0x8.:?[]@é\0", "%include", "%dir", "\ufeff", "EXPORT", "{}", ";;"]


class Sample:
    """Writes `main.conf` and the files that it includes into a directory that is at `inside`."""

    def __init__(self, chance, directory, inside):
        self._chance, self._directory, self._inside = chance, directory, inside
        self._files = []
        (directory / "sub").mkdir(parents=True)
        ids = chance.sample([1, 7, 8, 10, 17, 255, 4096, 65534], chance.randint(1, 5))
        ids += chance.sample(ids, chance.random() < 0.2)  # Ganesha takes only one of the two.
        blocks = [self._export(export_id, place) for place, export_id in enumerate(ids)]
        if chance.random() < 0.5:
            defaults = self._block("EXPORT_DEFAULTS", self._level(), self._set("Protocols", "4"))
            blocks.insert(chance.randint(0, len(blocks)), defaults)
        self._write("main.conf", '%include "/run/core/core.conf"\n' + self._spread(blocks))

    def damage(self):
        """Make a slip such as a person makes while typing."""
        chance = self._chance
        text = (file := chance.choice(self._files)).read_bytes().decode()
        start = chance.randint(0, len(text))
        slip = chance.choice(["", chance.choice(_NOISE), chance.choice(_NOISE)])
        file.write_bytes(
            (text[:start] + slip + text[start + chance.randint(not slip, 2) :]).encode()
        )

    def _spread(self, blocks):
        """Return a text that holds these blocks, or includes files that do."""
        chance, text = self._chance, ""
        while blocks:
            count = chance.randint(1, len(blocks))
            some, blocks = blocks[:count], blocks[count:]
            way = chance.choice([self._in_place, self._in_place, self._included, self._listed])
            text += way(some) + self._blank() + "\n"
        return text

    def _in_place(self, blocks):
        return self._blank().join(blocks)

    def _included(self, blocks):
        name = f"{self._chance.choice(['', 'sub/', 'sub/../'])}{self._name()}.conf"
        self._write(name, self._spread(blocks))
        if self._chance.random() < 0.3:
            (self._directory / (link := self._name())).symlink_to(self._inside / name)
            name = link
        return self._directive("%include", name)

    def _listed(self, blocks):
        chance, name = self._chance, f"{self._name()}.d"
        for block in blocks:
            start, end = chance.choice(["", "x", "."]), chance.choice([".conf", ".conf", ".conf~"])
            self._write(f"{name}/{start}{self._name()}{end}", block + "\n")
        self._write(f"{name}/below/x.conf", self._export(99, 99) + "\n")
        (self._directory / name / "link.conf").symlink_to("below/x.conf")
        return self._directive("%dir", name + chance.choice(["", "/", "/*", "/*.conf", "/x*f*"]))

    def _directive(self, word, name):
        path = self._chance.choice([name, f"./{name}", f"{self._inside}/{name}"])
        return f"{word} {self._blank()}" + self._chance.choice([path, f'"{path}"']) + " "

    def _export(self, export_id, place):
        chance = self._chance
        numbers = [f"{export_id}", f"0{export_id:o}", f"0x{export_id:x}", f"0X0{export_id:X}"]
        parts = [
            self._set("Export_Id", chance.choice([*numbers, f"~ {65535 - export_id}"])),
            self._set("Path", self._text(f"/srv/{chance.choice(DIRECTORIES)}")),
            self._set("Pseudo", self._text(f"/{place}{chance.choice(DIRECTORIES)}")),
            self._block("FSAL", self._set("Name", self._text("VFS"))),
            *chance.sample([self._level(), self._set("Squash", "None")], chance.randint(0, 2)),
            *(self._client() for _ in range(chance.randint(0, 3))),
        ]
        chance.shuffle(parts)
        return self._block("EXPORT", *parts)

    def _client(self):
        chance = self._chance
        lists = (chance.sample(_CLIENTS, chance.randint(1, 2)) for _ in range(chance.randint(1, 2)))
        named = [self._set("Clients", f"{self._blank()},{self._blank()}".join(x)) for x in lists]
        return self._block("CLIENT", *named, *[self._level()] * (chance.random() < 0.8))

    def _level(self):
        level = self._chance.choice(["RW", "RW", "RO", "None"])
        return self._set("Access_Type", self._text(self._cased(level)))

    def _block(self, name, *parts):
        return self._blank().join([self._cased(name), "{", *parts, "}"])

    def _set(self, name, value):
        return self._blank().join([self._cased(name), "=", value, ";"])

    def _text(self, text):
        escaped = text.replace("\\", "\\\\").replace('"', '\\"')
        forms = [f'"{escaped}"', *[f"'{text}'"] * ("'" not in text)]
        is_plain = text.isascii() and text.replace("/", "").replace(".", "").isalnum()
        return self._chance.choice(forms + [text] * 2 * is_plain)

    def _cased(self, word):
        return self._chance.choice([word, word, word.lower(), word.upper()])

    def _blank(self):
        return self._chance.choice(_BLANKS)

    def _name(self):
        return f"f{self._chance.getrandbits(32):x}"

    def _write(self, name, text):
        (file := Path(self._directory, name)).parent.mkdir(parents=True, exist_ok=True)
        file.write_bytes(text.encode())
        self._files.append(file)
