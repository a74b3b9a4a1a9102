"""Rules for the sources and the manual."""

import re
import unittest
from pathlib import Path

ROOT = Path(__file__).resolve().parents[2]
LIBRARY = ROOT / "include/virial"
HEADERS = sorted(LIBRARY.rglob("*.hpp"))
PAGES = [ROOT / "README.md", *sorted(ROOT.glob("docs/*.md"))]


def text(path):
    return path.read_text(encoding="utf-8")


def includes(header):
    return re.findall(r"#include <virial/(.*?)>", text(header))


class Layers(unittest.TestCase):
    def test_each_layer_includes_only_those_above_it_in_the_table(self):
        rows = re.findall(
            r"^\| (`[a-z_]+(?:/|\.hpp)`.*?) \|", text(ROOT / "docs/architecture.md"), re.MULTILINE
        )
        names = [name.rstrip("/") for row in rows for name in re.findall("`(.*?)`", row)]
        self.assertEqual(sorted(names), sorted(path.name for path in LIBRARY.iterdir()))
        for header in HEADERS:
            own = names.index(header.relative_to(LIBRARY).parts[0])
            for other in includes(header):
                self.assertLessEqual(names.index(other.split("/")[0]), own, f"{header}: {other}")

    def test_the_whole_library_is_all_but_the_opt_in_parts(self):
        reached, left = set(), ["virial.hpp"]
        while left:
            reached.add(name := left.pop())
            left += set(includes(LIBRARY / name)) - reached
        names = {header.relative_to(LIBRARY).as_posix() for header in HEADERS}
        opt_in = {name for name in names if re.search("cuda/|mpi/|hdf5|tbb|dispatch", name)}
        self.assertEqual(reached, names - opt_in)

    def test_intrinsics_stay_in_simd_and_macros_have_the_prefix(self):
        for header in HEADERS:
            if header.parent.name != "simd":
                self.assertNotRegex(text(header), r"\b_mm\d*_", header)
            self.assertNotRegex(text(header), r"#define (?!VIRIAL_|OMPI_SKIP_MPICXX)", header)


class Manual(unittest.TestCase):
    def test_links_lead_somewhere(self):
        for page in PAGES:
            prose = re.sub("```.*?```|`.*?`", "", text(page), flags=re.DOTALL)
            for path, anchor in re.findall(r"\]\((?!http)([^)#]*)#?([^)]*)\)", prose):
                target = page.parent / path if path else page
                self.assertTrue(target.exists(), f"{page}: {path}")
                if anchor:
                    titles = re.findall("^#+ (.*)", text(target), re.MULTILINE)
                    slugs = [re.sub(r"[^\w -]", "", t).lower().replace(" ", "-") for t in titles]
                    self.assertIn(anchor, slugs, page)

    def test_the_validation_page_quotes_tests_that_exist(self):
        sources = [*ROOT.glob("tests/**/*.cpp"), *ROOT.glob("tests/**/*.py")]
        tests = re.sub(r'"\s+"', "", "".join(map(text, sources)))
        quoted = re.findall(r'"(.+?)"', text(ROOT / "docs/validation.md"))
        self.assertGreater(len(quoted), 30)
        self.assertEqual([name for name in quoted if f'"{name}' not in tests], [])

    def test_the_readme_starts_with_the_first_example(self):
        first = re.search("```cpp\n(.*?)```", text(ROOT / "README.md"), re.DOTALL)
        self.assertEqual(first[1], text(ROOT / "examples/first_program.cpp"))

    def test_every_page_with_code_is_compiled(self):
        lists = "".join(map(text, ROOT.glob("tests/**/CMakeLists.txt")))
        compiled = " ".join(re.findall(r"add_doc_test\(.*?\)", lists))
        for page in PAGES:
            if "```cpp" in text(page):
                self.assertRegex(compiled, rf" {page.stem}\b")


if __name__ == "__main__":
    unittest.main()
