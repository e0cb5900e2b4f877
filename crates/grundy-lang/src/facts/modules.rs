//! The game file and the modules in its folder that it imports.

use ruff_python_ast as ast;
use ruff_python_ast::statement_visitor::{self, StatementVisitor};

use crate::ruff::validity::checked_suite;
use crate::source::Source;

/// Gives the module with this dotted name in the game file's folder, if there is one.
pub type Folder<'f> = &'f dyn Fn(&str) -> Option<Source>;

/// No more modules than this are followed.
const MOST_MODULES: usize = 64;

#[derive(Clone, Copy)]
pub struct Parsed<'a> {
    /// What it is imported as.
    pub name: &'a str,
    pub source: &'a Source,
    /// `None` if grundy cannot parse it.
    pub suite: Option<&'a [ast::Stmt]>,
}

/// A module in the game file's folder.
pub struct Sibling {
    pub name: String,
    source: Source,
    suite: Option<ast::Suite>,
}

impl Sibling {
    pub fn parsed(&self) -> Parsed<'_> {
        Parsed { name: &self.name, source: &self.source, suite: self.suite.as_deref() }
    }
}

/// The modules in the folder that `suite` imports, itself or through others.
pub fn siblings(suite: &[ast::Stmt], folder: Folder<'_>) -> Vec<Sibling> {
    let mut imports = Imports::default();
    imports.visit_body(suite);
    let mut found: Vec<Sibling> = Vec::new();
    let mut tried = std::collections::BTreeSet::new();
    while let Some(name) = imports.0.pop() {
        // The `grundy` module is built in.
        if name.split('.').next() == Some("grundy")
            || found.len() == MOST_MODULES
            || !tried.insert(name.clone())
        {
            continue;
        }
        if let Some(source) = folder(&name) {
            let suite = checked_suite(&source.text).ok();
            imports.visit_body(suite.as_deref().unwrap_or_default());
            found.push(Sibling { name, source, suite });
        }
    }
    found
}

/// Every dotted name that may be that of an imported module.
#[derive(Default)]
struct Imports(Vec<String>);

impl Imports {
    fn add(&mut self, path: &str) {
        self.0.extend(path.match_indices('.').map(|(dot, _)| path[..dot].to_owned()));
        self.0.push(path.to_owned());
    }
}

impl StatementVisitor<'_> for Imports {
    fn visit_stmt(&mut self, stmt: &ast::Stmt) {
        match stmt {
            ast::Stmt::Import(import) => {
                for alias in &import.names {
                    self.add(&alias.name);
                }
            }
            ast::Stmt::ImportFrom(ast::StmtImportFrom { module: Some(module), names, level: 0, .. }) => {
                for alias in names {
                    self.add(&format!("{module}.{}", alias.name));
                }
            }
            _ => statement_visitor::walk_stmt(self, stmt),
        }
    }
}
