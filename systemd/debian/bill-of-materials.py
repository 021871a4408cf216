"""bill-of-materials.py PROGRAM TRIPLE FOLDER: writes what is linked into a program, in CycloneDX, and its licences."""

import json
import re
import subprocess
import sys
import tomllib
from collections import defaultdict
from pathlib import Path

# C libraries whose source a crate carries: where each states its version, and its licence.
CARRIED = {
    "libsqlite3-sys": ("sqlite", "sqlite3/sqlite3.h", r'#define SQLITE_VERSION\s+"(.*)"', "blessing"),
    "libdbus-sys": ("dbus", "vendor/dbus/NEWS", r"dbus (\d[\d.]*)", "AFL-2.1 OR GPL-2.0-or-later"),
}
LICENCE_FILE = re.compile("licen[cs]e|copying|notice", re.I)


def cargo(*arguments):
    return subprocess.run(["cargo", *arguments, "--locked"], check=True, stdout=subprocess.PIPE, text=True).stdout


def linked(program, triple):
    """Each crate and those that it uses, with the features of the build. `cargo metadata` would add the tests' own."""
    tree = cargo("tree", "--workspace", "--target", triple, "--edges", "normal,no-proc-macro", "--prefix", "depth")
    uses, path = defaultdict(set), []
    for depth, name, version in re.findall(r"^(\d+)(\S+) v(\S+)", tree, re.M):
        path[int(depth) :] = [(name, version)]
        uses[path[-1]] |= set()
        if len(path) > 1:
            uses[path[-2]].add(path[-1])
    found, waiting = {}, [crate for crate in uses if crate[0] == program]
    while waiting:
        if (crate := waiting.pop()) not in found:
            found[crate] = sorted(uses[crate])
            waiting += uses[crate]
    return found


def purl(name, version, kind="cargo"):
    return f"pkg:{kind}/{name}@{version.replace('+', '%2B')}"


def component(reference, name, version, licence):
    licences = [{"expression": licence.replace("/", " OR ")}]
    return {"type": "library", "bom-ref": reference, "purl": reference, "name": name, "version": version, "licenses": licences}


def main(program, triple, folder):
    packages = json.loads(cargo("metadata", "--format-version", "1"))["packages"]
    packages = {(package["name"], package["version"]): package for package in packages}
    lock = tomllib.loads(Path("Cargo.lock").read_text())["package"]
    checksums = {(package["name"], package["version"]): package.get("checksum") for package in lock}
    components, dependencies, texts = [], [], defaultdict(list)
    for crate, used in linked(program, triple).items():
        source, used = Path(packages[crate]["manifest_path"]).parent, [purl(*one) for one in used]
        components.append(component(purl(*crate), *crate, packages[crate]["license"]))
        if checksums[crate]:
            components[-1]["hashes"] = [{"alg": "SHA-256", "content": checksums[crate]}]
        files = list(source.iterdir())
        if crate[0] in CARRIED:
            name, file, pattern, licence = CARRIED[crate[0]]
            version = re.search(pattern, (source / file).read_text())[1]
            used.append(purl(name, version, "generic"))
            components.append(component(used[-1], name, version, licence))
            files += (source / file).parent.iterdir()
        dependencies.append({"ref": purl(*crate), "dependsOn": used})
        for file in sorted(file for file in files if file.is_file() and LICENCE_FILE.match(file.name)):
            texts[file.read_text(errors="replace")].append(" ".join(crate))
    own = components.pop(0) | {"type": "application"}
    bill = {"bomFormat": "CycloneDX", "specVersion": "1.5", "version": 1, "metadata": {"component": own}}
    bill |= {"components": sorted(components, key=lambda one: one["purl"]), "dependencies": dependencies}
    Path(folder, "sbom.cdx.json").write_text(json.dumps(bill, indent=1) + "\n")
    notices = (f"==== {', '.join(crates)}\n\n{text}" for text, crates in texts.items())
    Path(folder, "third-party-licences").write_text("\n".join(notices))


main(*sys.argv[1:])
