//! The files of `verdicts.txt`, each against what its title says of it.

use crate::parse::parse_in;
use crate::{Module, Source, constant};

/// A file's text, and after each line `## name` that of a module beside it.
fn module(text: &str) -> Module {
    let mut files = text.split("\n## ");
    let game = files.next().unwrap();
    let beside: Vec<(&str, &str)> = files.map(|file| file.split_once('\n').unwrap()).collect();
    let folder = |name: &str| {
        let (_, text) = beside.iter().find(|(known, _)| *known == name)?;
        Some(Source::new(format!("{name}.py"), *text))
    };
    parse_in(Source::new("game.py", game), &folder).unwrap()
}

fn verdict(module: &Module) -> String {
    match &module.facts.refusal {
        Some(refusal) => format!("refused at `{}`", module.source.slice(refusal.span.unwrap_or_default())),
        None if module.facts.doubts.is_empty() => "steady".to_owned(),
        None => "watched".to_owned(),
    }
}

#[test]
fn each_file_gets_the_verdict_in_its_title() {
    let mut wrong = Vec::new();
    for case in include_str!("verdicts.txt").split("\n# ").skip(1) {
        let (title, text) = case.split_once('\n').unwrap();
        let module = module(text);
        let verdict = verdict(&module);
        if !title.starts_with(&format!("{verdict}:")) {
            wrong.push(format!("{title}\n  is {verdict} {:?}", module.facts.doubts.values().next()));
        }
    }
    assert!(wrong.is_empty(), "{}", wrong.join("\n"));
}

#[test]
fn a_table_that_any_route_may_change_is_no_constant() {
    for route in [
        "import sys\nsys.modules[__name__].T.append(2)",
        "from sys import modules as m\nm[__name__].T.append(2)",
        "import importlib\nimportlib.import_module(__name__).T.append(2)",
        "import inspect\ninspect.currentframe().f_globals['T'].append(2)",
        "import gc\nfor x in gc.get_objects():\n    if x == [1]: x.append(2)",
        "import builtins\nbuiltins.exec('T.append(2)')",
        "globals()['T'] = [1, 2]",
        "def f(): pass\nf.__globals__['T'].append(2)",
        "def f(): pass\ngetattr(f, '__glo' + 'bals__')['T'].append(2)",
        "def f(): yield\nf().gi_frame.f_globals['T'].append(2)",
        "import operator\ndef f(): pass\noperator.attrgetter('__globals__')(f)['T'].append(2)",
        "U = T\nU += [2]",
        "U = [T]\nfor i, row in enumerate(U): row *= 2",
        "U = {'a': T}\nfor key, row in U.items(): row.append(2)",
        "U = dict(a=T)\nU.get('a').append(2)",
        "(T or []).append(2)",
        "max([T], key=len).append(2)",
        "add = T.append\nadd(2)",
        "list(map(T.append, [2]))",
        "list.append(T, 2)",
        "import functools\nfunctools.partial(list.append, T)(2)",
        "import bisect\nbisect.insort(T, 2)",
        "import operator\noperator.iadd(T, [2])",
        "def f(x=T.append(2)): pass",
        "def f(x=T): x.append(2)\nf()",
        "def f(*rows, **named): named['a'].append(2)\nf(a=T)",
        "def more(f):\n    T.append(2)\n    return f\n@more\ndef g(): pass",
        "class A:\n    T.append(2)",
        "class A:\n    row = T\nA().row.append(2)",
        "class A:\n    def __add__(self, row): row.append(2)\nA() + T",
        "class A:\n    def __init_subclass__(cls): cls.row.append(2)\nclass B(A): row = T",
        "try:\n    raise ValueError(T)\nexcept ValueError as error:\n    error.args[0].append(2)",
        "match [T]:\n    case [row]: row.append(2)",
        "def rows(): yield T\nnext(rows()).append(2)",
        "import helper\nhelper.fill(T)\n## helper\ndef fill(row): row.append(2)",
        "import helper\n## helper\nimport sys\nsys.modules['__game__'].T.append(2)",
        "import helper\n## helper\nimport builtins\nbuiltins.len = max",
        "import math\nfor module in [math]: module.isqrt = abs",
        "from os import *",
        "import bisect\n## bisect\npass",
    ] {
        assert_eq!(constant::global(&module(&format!("T = [1]\n{route}")), "T"), None, "{route}");
    }
}

#[test]
fn a_table_that_is_only_read_or_copied_is_a_constant() {
    for reading in [
        "U = list(T)\nU.append(2)",
        "def f(row): return row[0]\nK = f(T)",
        "def moves(n):\n    row = T\n    row = row[:]\n    row.pop()",
        "import sys\nsys.setrecursionlimit(10**6)\ninput = sys.stdin.readline",
    ] {
        assert!(constant::global(&module(&format!("T = [1]\n{reading}")), "T").is_some(), "{reading}");
    }
}
