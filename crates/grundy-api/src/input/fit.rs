//! Words and groups, as the values that an annotation asks for.

use grundy_lang::contract::Field;
use grundy_lang::{Annotation, Contract, Diagnostic, Span, Value};
use itertools::Itertools;

use super::number;
use super::squares::{self, Board};
use super::tree::{Node, NodeKind, span_of};
use crate::show;
use crate::text::{is_blank, quote};

/// Fits one input.
pub struct Fitter<'a> {
    field: &'a Field,
    board: Option<Board>,
}

impl<'a> Fitter<'a> {
    pub fn new(contract: &Contract, field: &'a Field) -> Self {
        Self { field, board: Board::of(contract, field) }
    }

    /// The input that one node stands for.
    pub fn one(&self, node: &Node) -> Result<Value, Diagnostic> {
        self.value(&self.field.annotation, node)
    }

    /// The input that a run of nodes stands for: a collection may come without its brackets.
    pub fn several(&self, nodes: &[Node]) -> Result<Value, Diagnostic> {
        let annotation = &self.field.annotation;
        let bare = || self.collection(annotation, nodes, span_of(nodes));
        match (nodes, annotation.item(0)) {
            ([node], None) => self.one(node),
            (_, None) => {
                Err(self.fault(span_of(nodes), format!("expected one {annotation}, not {}", nodes.len())))
            }
            // `(1, 2)` is a list of two numbers, or else a list of one pair.
            ([node], _) if node.items().is_some() => {
                self.one(node).or_else(|fault| bare().map_err(|_| fault))
            }
            _ => bare(),
        }
    }

    fn fault(&self, span: Option<Span>, cause: String) -> Diagnostic {
        Diagnostic { span, ..Diagnostic::new(format!("in `{}`, {cause}", self.field.name)) }
    }

    fn value(&self, annotation: &Annotation, node: &Node) -> Result<Value, Diagnostic> {
        let fault = |cause| self.fault(Some(node.span), cause);
        let text = match &node.kind {
            NodeKind::Group(items) if annotation.item(0).is_some() => {
                return self.collection(annotation, items, Some(node.span));
            }
            NodeKind::Group(_) => return Err(fault(format!("expected one {annotation}, not a collection"))),
            NodeKind::Word(text) | NodeKind::Quoted(text) => &**text,
        };
        match annotation {
            Annotation::Int if node.span.start > 0 && number::is_later_group(text) => {
                Err(fault(format!("{} could be a number, or the rest of the one before it", quote(text)))
                    .help("write a number with no spaces in it, and no zeros before it"))
            }
            Annotation::Int => number::integer(text.trim_matches(is_blank)).map_err(fault),
            Annotation::Bool => boolean(text).map_err(fault),
            Annotation::Any if matches!(node.kind, NodeKind::Word(_)) => Ok(loose(text)),
            Annotation::Str | Annotation::Any => Ok(Value::Str(text.to_owned())),
            Annotation::Cells => self.cells(std::slice::from_ref(node)),
            _ => Err(fault(format!("expected a {annotation} in brackets, not {}", quote(text)))),
        }
    }

    fn collection(
        &self,
        annotation: &Annotation,
        nodes: &[Node],
        span: Option<Span>,
    ) -> Result<Value, Diagnostic> {
        let flat = nodes.iter().all(|node| node.items().is_none());
        match (annotation, annotation.item(0)) {
            (Annotation::Cells, _) => self.cells(nodes),
            (Annotation::Fixed(kinds), _) if kinds.len() != nodes.len() => {
                Err(self
                    .fault(span, format!("a {annotation} has {} items, not {}", kinds.len(), nodes.len())))
            }
            (Annotation::Fixed(kinds), _) => kinds
                .iter()
                .zip(nodes)
                .map(|(kind, node)| self.value(kind, node))
                .try_collect()
                .map(Value::Row),
            // Pairs with no brackets, as a judge would give them.
            (_, Some(item @ Annotation::Fixed(kinds))) if flat && !kinds.is_empty() => {
                let runs = nodes.chunks(kinds.len());
                let items = runs.map(|run| self.collection(item, run, span_of(run))).try_collect()?;
                collect(annotation, items).map_err(|cause| self.fault(span, cause))
            }
            (_, item) => {
                let items =
                    nodes.iter().map(|node| self.value(item.unwrap_or(annotation), node)).try_collect()?;
                collect(annotation, items).map_err(|cause| self.fault(span, cause))
            }
        }
    }

    /// Squares by name or as pairs, a whole board, or the rows of a picture.
    fn cells(&self, nodes: &[Node]) -> Result<Value, Diagnostic> {
        let fault = |cause| self.fault(span_of(nodes), cause);
        if let Some(words) = nodes.iter().map(Node::text).collect::<Option<Vec<_>>>() {
            let text = words.join("\n");
            if let Some((rows, columns)) = squares::sides(&text) {
                return squares::rectangle(rows, columns).map_err(fault);
            }
            if squares::is_picture(&text) {
                return squares::picture(&text).map_err(fault);
            }
        }
        let pair = Annotation::Fixed(vec![Annotation::Int; 2]);
        let square = |node: &Node| match node.text() {
            Some(name) => {
                squares::named(name, self.board).map_err(|cause| self.fault(Some(node.span), cause))
            }
            None => self.value(&pair, node),
        };
        collect(&Annotation::Cells, nodes.iter().map(square).try_collect()?).map_err(fault)
    }
}

pub fn boolean(word: &str) -> Result<Value, String> {
    match &*word.to_lowercase() {
        "true" | "yes" | "1" => Ok(Value::Bool(true)),
        "false" | "no" | "0" => Ok(Value::Bool(false)),
        _ => Err(format!("{} is neither true nor false", quote(word))),
    }
}

/// A word for which the annotation gives no type.
pub fn loose(word: &str) -> Value {
    match word {
        "true" | "True" => Value::Bool(true),
        "false" | "False" => Value::Bool(false),
        _ => number::integer(word).unwrap_or_else(|_| Value::Str(word.to_owned())),
    }
}

/// The collection of these items. It is an error to give a set the same item twice.
pub fn collect(annotation: &Annotation, mut items: Vec<Value>) -> Result<Value, String> {
    match annotation {
        Annotation::Heaps => {
            items.sort_unstable();
            if let Some(least) = items.first()
                && *least < Value::Int(0)
            {
                return Err(format!("a heap cannot hold {least}"));
            }
            items.drain(..items.partition_point(|size| *size == Value::Int(0)));
            Ok(Value::Row(items))
        }
        Annotation::Cells | Annotation::Set(_) | Annotation::FrozenSet(_) => {
            items.sort_unstable();
            match items.windows(2).find(|pair| pair[0] == pair[1]) {
                None => Ok(Value::Set(items)),
                Some(pair) if *annotation == Annotation::Cells => {
                    Err(format!("the square {} is given twice", show::square(&pair[0])))
                }
                Some(pair) => Err(format!("{} is given twice, and a set holds it once", pair[0])),
            }
        }
        _ => Ok(Value::Row(items)),
    }
}
