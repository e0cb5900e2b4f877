//! Python values with terms in place of numbers.

use std::sync::Arc;

use super::Splice;
use super::floats::Real;
use super::term::{Binder, Each, Term, Var, Vars};
use crate::annotation::Annotation;
use crate::syntax::Function;

#[derive(Clone, Debug, PartialEq)]
pub(super) enum Symbol {
    Term(Term),
    None,
    Str(String),
    /// A float that is made from an integer.
    Real(Real, Term),
    /// `0.5`, which is only of use as an exponent.
    Half,
    Seq(Seq),
    /// A list, set or iterator that has a name, and so may change.
    Cell(usize),
    Sum(Seq),
    /// The first if the test holds, else the second.
    Choice(Term, Box<Symbol>, Box<Symbol>),
    Function(Callee),
    /// A built-in or imported name, `WIN` included.
    Library(String),
    /// The index of a picked item, plus a constant.
    Place(Place, i64),
    /// Another index of the same row as this place, and the variable for the item at that index.
    Elsewhere(Place, Var),
    /// Stands for all the items before a place, or all those after it. It occurs only as an item of a
    /// sequence.
    Side(Place, Side),
    /// What a loop or a branch leaves in a variable, when that cannot be followed.
    Unknown,
}

#[derive(Clone, Debug)]
pub(super) struct Callee(pub Arc<Function>);

impl PartialEq for Callee {
    fn eq(&self, other: &Self) -> bool {
        Arc::ptr_eq(&self.0, &other.0)
    }
}

/// The variables of a [`Binder::Pick`].
#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) struct Place {
    pub item: Var,
    pub rest: Var,
    pub from: Var,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) enum Side {
    Before,
    After,
}

pub(super) type Piece = Each<Symbol>;

/// Anything that can be looped over: the items of all its pieces.
#[derive(Clone, Debug, PartialEq)]
pub(super) struct Seq {
    pub kind: CollectionKind,
    pub pieces: Vec<Piece>,
    pub order: Order,
    /// Whether the pieces say how many times each item occurs. If not, they only say which items occur.
    pub counted: bool,
    /// Whether nothing else refers to it, so that it may become a cell.
    pub fresh: bool,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) enum CollectionKind {
    Tuple,
    List,
    Set,
    FrozenSet,
    /// Its pieces may still hold zeros.
    Heaps,
    Range,
    Iterator,
    /// A `Counter` of its items.
    Counter,
}

impl CollectionKind {
    pub fn is_set(self) -> bool {
        matches!(self, Self::Set | Self::FrozenSet)
    }

    pub fn is_indexed(self) -> bool {
        matches!(self, Self::Tuple | Self::List | Self::Heaps | Self::Range)
    }
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) enum Order {
    /// The order of the pieces. That is the order of the items only if no piece has binders, or there is just
    /// one piece.
    Known,
    /// The same order as the items of this variable.
    Of(Var),
    /// The items of one variable, with new items placed as the [`Splice`] says. This order is only reported
    /// in [`Reading`](super::Reading).
    Spliced(Splice),
    Lost,
}

impl From<Term> for Symbol {
    fn from(term: Term) -> Self {
        Self::Term(term)
    }
}

impl From<Seq> for Symbol {
    fn from(seq: Seq) -> Self {
        Self::Seq(seq)
    }
}

impl Seq {
    pub fn new(kind: CollectionKind, pieces: Vec<Piece>) -> Self {
        let order = if kind.is_set() { Order::Lost } else { Order::Known };
        Self { kind, pieces, order, counted: true, fresh: true }
    }

    pub fn of(kind: CollectionKind, items: impl IntoIterator<Item = Symbol>) -> Self {
        Self::new(kind, items.into_iter().map(Each::one).collect())
    }

    /// Whether a loop over it can be unrolled.
    pub fn is_plain(&self) -> bool {
        let simple = |piece: &Piece| piece.binders.is_empty() && !piece.is_side();
        self.order == Order::Known && self.counted && self.pieces.iter().all(simple)
    }

    /// The items in order, if they are a fixed list.
    pub fn literal(&self) -> Option<Vec<Symbol>> {
        if !self.is_plain() {
            return None;
        }
        self.pieces.iter().map(|piece| piece.only().cloned()).collect()
    }

    /// An order for a sequence that has these items, moved about or changed.
    pub fn derived_order(&self) -> Order {
        if self.order == Order::Known { Order::Known } else { Order::Lost }
    }

    /// The order of these items with items in the order `next` after them.
    pub fn order_before(&self, next: Order) -> Order {
        match (self.order, next) {
            _ if self.kind == CollectionKind::Heaps => Order::Lost,
            (Order::Known, Order::Known) => Order::Known,
            (Order::Known, Order::Of(_)) if self.pieces.is_empty() => Order::Spliced(Splice::Last),
            (Order::Known, Order::Of(_) | Order::Spliced(Splice::First)) => Order::Spliced(Splice::First),
            (Order::Of(_) | Order::Spliced(Splice::Last), Order::Known) => Order::Spliced(Splice::Last),
            _ => Order::Lost,
        }
    }

    fn rename(&self, name: &dyn Fn(Var) -> Var) -> Self {
        let pieces = self.pieces.iter().map(|piece| piece.rename(name, piece.item.rename(name))).collect();
        let order = if let Order::Of(var) = self.order { Order::Of(name(var)) } else { self.order };
        Self { pieces, order, ..*self }
    }
}

impl Piece {
    pub(super) fn is_side(&self) -> bool {
        matches!(self.item, Symbol::Side(..))
    }

    /// The pick whose every index this piece lists, as `range(len(row))` and `enumerate(row)` do.
    pub(super) fn place(&self) -> Option<Place> {
        let ([Binder::Pick { item, rest, from }], Term::Bool(true)) = (&self.binders[..], &self.guard) else {
            return None;
        };
        let place = Place { item: *item, rest: *rest, from: *from };
        let index = Symbol::Place(place, 0);
        let item = Term::Var(place.item).into();
        (self.item == index || self.item.same(&Symbol::tuple([index, item]))).then_some(place)
    }

    /// The pick whose items this piece lists, all and unchanged.
    pub(super) fn whole(&self, vars: &Vars) -> Option<Place> {
        let ([Binder::Pick { item, rest, from }], Term::Bool(true)) = (&self.binders[..], &self.guard) else {
            return None;
        };
        let unchanged = Symbol::item(*item, &vars[*item].annotation)?;
        self.item.same(&unchanged).then_some(Place { item: *item, rest: *rest, from: *from })
    }
}

impl Symbol {
    pub fn tuple(items: impl IntoIterator<Item = Symbol>) -> Self {
        Seq::of(CollectionKind::Tuple, items).into()
    }

    /// The symbol for an item of this type that `var` holds: an integer, or a fixed tuple of them.
    pub fn item(var: Var, annotation: &Annotation) -> Option<Self> {
        match annotation {
            Annotation::Int => Some(Term::Var(var).into()),
            Annotation::Fixed(items) if items.iter().all(|item| *item == Annotation::Int) => {
                Some(Self::tuple((0..items.len()).map(|index| Term::Field(var, index).into())))
            }
            _ => None,
        }
    }

    /// Flattens nested choices into the possible values, each with the condition under which it is taken.
    pub fn cases(self) -> Vec<(Term, Symbol)> {
        let Self::Choice(test, then, orelse) = self else { return vec![(Term::Bool(true), self)] };
        let under = |test: Term, symbol: Symbol| {
            symbol.cases().into_iter().map(move |(when, symbol)| (test.clone() & when, symbol))
        };
        under(test.clone(), *then).chain(under(!test, *orelse)).collect()
    }

    /// Whether the two are plainly equal in Python.
    pub fn same(&self, other: &Symbol) -> bool {
        match (self, other) {
            (Self::Seq(a), Self::Seq(b)) => *a == Seq { fresh: a.fresh, ..b.clone() },
            _ => self == other,
        }
    }

    pub fn mentions_any(&self, vars: &[Var]) -> bool {
        self.rename(&|var| if vars.contains(&var) { Var(u32::MAX) } else { var }) != *self
    }

    pub fn is_iterator(&self) -> bool {
        match self {
            Self::Seq(seq) => seq.kind == CollectionKind::Iterator,
            Self::Choice(_, then, orelse) => then.is_iterator() || orelse.is_iterator(),
            _ => false,
        }
    }

    pub fn size(&self) -> usize {
        let piece = |piece: &Piece| piece.terms().map(Term::size).sum::<usize>() + piece.item.size();
        match self {
            Self::Term(term) | Self::Real(_, term) => term.size(),
            Self::Seq(seq) | Self::Sum(seq) => 1 + seq.pieces.iter().map(piece).sum::<usize>(),
            Self::Choice(test, then, orelse) => test.size() + then.size() + orelse.size(),
            _ => 1,
        }
    }

    pub fn depth(&self) -> usize {
        fn depth(term: &Term) -> usize {
            1 + term.children().into_iter().map(depth).max().unwrap_or(0)
        }
        let piece = |piece: &Piece| piece.terms().map(depth).fold(piece.item.depth(), usize::max);
        1 + match self {
            Self::Term(term) | Self::Real(_, term) => depth(term),
            Self::Seq(seq) | Self::Sum(seq) => seq.pieces.iter().map(piece).max().unwrap_or(0),
            Self::Choice(test, then, orelse) => depth(test).max(then.depth()).max(orelse.depth()),
            _ => 0,
        }
    }

    pub fn rename(&self, name: &dyn Fn(Var) -> Var) -> Self {
        let place = |at: &Place| Place { item: name(at.item), rest: name(at.rest), from: name(at.from) };
        match self {
            Self::Term(term) => term.rename(name).into(),
            Self::Real(real, term) => Self::Real(*real, term.rename(name)),
            Self::Seq(seq) => seq.rename(name).into(),
            Self::Sum(seq) => Self::Sum(seq.rename(name)),
            Self::Choice(test, then, orelse) => {
                Self::Choice(test.rename(name), Box::new(then.rename(name)), Box::new(orelse.rename(name)))
            }
            Self::Place(at, offset) => Self::Place(place(at), *offset),
            Self::Elsewhere(at, item) => Self::Elsewhere(place(at), name(*item)),
            Self::Side(at, side) => Self::Side(place(at), *side),
            _ => self.clone(),
        }
    }

    /// This value with `by` in place of an integer variable.
    pub fn substituted(&self, var: Var, by: &Term) -> Self {
        let term = |term: &Term| term.replace(&Term::Var(var), by);
        let inner = |symbol: &Symbol| symbol.substituted(var, by);
        let seq = |seq: &Seq| {
            let pieces = seq.pieces.iter().map(|piece| Each {
                binders: piece
                    .binders
                    .iter()
                    .map(|binder| binder.map(&|var| var, &mut |it| term(it)))
                    .collect(),
                guard: term(&piece.guard),
                item: inner(&piece.item),
            });
            Seq { pieces: pieces.collect(), ..*seq }
        };
        match self {
            Self::Term(it) => term(it).into(),
            Self::Real(real, it) => Self::Real(*real, term(it)),
            Self::Seq(it) => seq(it).into(),
            Self::Sum(it) => Self::Sum(seq(it)),
            Self::Choice(test, then, orelse) => Self::merge(term(test), inner(then), inner(orelse)),
            _ => self.clone(),
        }
    }

    /// `then if test else orelse`, for values that are not cells.
    pub fn merge(test: Term, then: Symbol, orelse: Symbol) -> Symbol {
        match (test, then, orelse) {
            (Term::Bool(true), symbol, _) | (Term::Bool(false), _, symbol) => symbol,
            (_, then, orelse) if then == orelse => then,
            (_, Self::Unknown, _) | (_, _, Self::Unknown) => Self::Unknown,
            (test, Self::Term(a), Self::Term(b)) if a.is_bool() == b.is_bool() => test.choose(a, b).into(),
            (test, Self::Term(a), Self::Term(b)) => test.choose(a.number(), b.number()).into(),
            (test, Self::Seq(a), Self::Seq(b))
                if a.kind == CollectionKind::Tuple
                    && b.kind == CollectionKind::Tuple
                    && a.pieces.len() == b.pieces.len()
                    && let Some(a) = a.literal()
                    && let Some(b) = b.literal() =>
            {
                Self::tuple(a.into_iter().zip(b).map(|(a, b)| Self::merge(test.clone(), a, b)))
            }
            (test, then, orelse) => Self::Choice(test, Box::new(then), Box::new(orelse)),
        }
    }
}
