"""The sources keep to the layout that docs/architecture.md gives."""
import collections
import pathlib
import re
import unittest

ROOT = pathlib.Path(__file__).parents[2]
SOURCES = [path.relative_to(ROOT) for top in ["core", "server"] for path in (ROOT / top).rglob("*")
           if path.suffix in (".h", ".cc")]
# The folders of the table in docs/architecture.md, in its order.
FOLDERS = re.findall(r"^\| `((?:core|server)/[\w/]+)` \|",
                     (ROOT / "docs/architecture.md").read_text(), re.MULTILINE)


class Layout(unittest.TestCase):
    def test_a_folder_includes_only_those_above_it(self):
        self.assertEqual({str(path.parent) for path in SOURCES}, set(FOLDERS))
        for path in SOURCES:
            own = str(path.parent)
            text = (ROOT / path).read_text()
            for used in re.findall(r'#include "((?:core|server)/[\w/]+)/', text):
                with self.subTest(file=path, includes=used):
                    self.assertLessEqual(FOLDERS.index(used), FOLDERS.index(own))
                    self.assertNotEqual({own, used}, {"server/grpc", "server/http"})

    def test_no_folder_has_more_than_16_sources(self):
        counts = collections.Counter(path.parent for top in ["core", "server", "tests"]
                                     for path in (ROOT / top).rglob("*")
                                     if path.suffix in (".cc", ".js", ".py"))
        self.assertEqual([folder for folder, count in counts.items() if count > 16], [])

    def test_a_class_has_its_methods_in_one_source(self):
        files = collections.defaultdict(set)
        for path in SOURCES:
            definitions = r"^(?:\w[\w:<>,*& ]* )?([A-Z]\w+)(?:<\w+>)?::~?\w+\("
            for name in re.findall(definitions, (ROOT / path).read_text(), re.MULTILINE):
                files[name].add(path.with_suffix(""))
        self.assertGreater(len(files), 50)
        self.assertEqual({name: paths for name, paths in files.items() if len(paths) > 1}, {})

    def test_no_two_types_have_one_name(self):
        """The linker would take one's inline functions for the other's, without a word."""
        files = collections.defaultdict(set)
        for path in SOURCES:
            shared = re.sub(r"(?s)\nnamespace \{.*?\n\}  // namespace\n", "\n",
                            (ROOT / path).read_text())
            definitions = r"^(?:struct|class|enum class) (\w+)(?: final)?(?: :[^;{]*)? \{"
            for name in re.findall(definitions, shared, re.MULTILINE):
                files[name].add(path)
        self.assertGreater(len(files), 50)
        self.assertEqual({name: paths for name, paths in files.items() if len(paths) > 1}, {})


if __name__ == "__main__":
    unittest.main()
