//! The rule as C++17.
//!
//! The rule is translated again and again. Each pass records in [`Facts`] what its variables may hold, with
//! bounds on integers; the first pass that learns nothing new is the program. An operation is plain C++
//! where the bounds show that C++ agrees with Python, and a checked helper elsewhere. Whatever could differ
//! from Python in some other way is refused.

mod arithmetic;
mod code;
mod collections;
mod compare;
mod expr;
mod functions;
mod library;
mod loops;
mod methods;
mod scope;
mod stmt;
mod text;
mod types;

use std::collections::{HashMap, HashSet};

use itertools::Itertools;

use self::code::Code;
use self::scope::{Frame, Slot};
pub use self::text::{literal, local_name};
use self::types::{Kind, LONGEST, Range, Ty};
use crate::annotation::Annotation;
use crate::compile::Unsupported;
use crate::compile::needs::Variables;
use crate::contract::{Entry, Field};
use crate::source::Span;
use crate::syntax::{Function, Global, Module};

/// The largest magnitude that the helper `read_int` lets through.
const LARGEST_READ: i128 = 10_i128.pow(18);
const MOST_PASSES: usize = 200;
/// A bound that is still moving after this many changes is given up.
const PATIENCE: usize = 6;
const LARGEST_TYPE: usize = 64;

/// What `LIMITS` says of one input.
#[derive(Clone, Copy, Debug, Default)]
pub struct Bounds {
    /// The least and the greatest of its integers.
    pub numbers: Option<(i128, i128)>,
    pub length: Option<i128>,
}

/// `bool first_wins(...)` and all that it calls.
pub struct Rule {
    definitions: String,
    /// Whether `Int` has 128 bits, so that it is read by `read_wide` rather than `read_int`.
    pub wide: bool,
    /// Whether `main` must first call `prepare()`.
    pub prepares: bool,
}

impl Rule {
    pub fn of(module: &Module, inputs: &[Field], bounds: &[Bounds]) -> Result<Self, Unsupported> {
        let unsupported = |span, construct: &str| Unsupported { span, construct: construct.to_owned() };
        let function = match module.globals.get(Entry::FirstWins.name()) {
            _ if module.open => {
                return Err(unsupported(Span::default(), "names that are bound out of sight"));
            }
            Some(Global::Function(function)) => function,
            Some(Global::Foreign(span, construct)) => return Err(unsupported(*span, construct)),
            Some(Global::Variable(span)) => return Err(unsupported(*span, "a function made at run time")),
            _ => return Err(unsupported(Span::default(), "a function from another module")),
        };
        let translate = |wide| {
            let types =
                inputs.iter().zip(bounds).map(|(field, bounds)| input_type(&field.annotation, *bounds, wide));
            settle(module, function, &types.collect_vec(), wide)
        };
        let is_large = |(low, high): (i128, i128)| low < -LARGEST_READ || high > LARGEST_READ;
        let wide = bounds.iter().filter_map(|bounds| bounds.numbers).any(is_large);
        match translate(wide)? {
            (_, true) if !wide => Ok(translate(true)?.0),
            (rule, _) => Ok(rule),
        }
    }

    /// The whole program. `main` may call any helper.
    pub fn program(&self, main: &str) -> String {
        text::with_preamble(&format!("{}\n\n{main}\n", self.definitions), self.wide)
    }
}

/// The C++ type in which `first_wins` takes an input.
pub fn spelling(annotation: &Annotation) -> String {
    input_type(annotation, Bounds::default(), false).spelling()
}

fn input_type(annotation: &Annotation, bounds: Bounds, wide: bool) -> Ty {
    let readable = if wide { (i128::MIN, i128::MAX) } else { (-LARGEST_READ, LARGEST_READ) };
    let (low, high) = bounds.numbers.unwrap_or(readable);
    // Lower limits only decide signs, so that a stray 0 in a judge's data does no harm.
    let numbers = Range::new(low.min(0), high.max(0));
    fn of(annotation: &Annotation, numbers: Range, length: i128) -> Ty {
        let many = |kind, item: &Annotation| Ty::many(kind, of(item, numbers, LONGEST), length);
        match annotation {
            Annotation::Int | Annotation::Any => Ty::Int(numbers),
            Annotation::Bool => Ty::Bool,
            Annotation::Str => Ty::Str,
            Annotation::Heaps => Ty::many(Kind::Heaps, Ty::int(1, numbers.high.max(1)), length),
            Annotation::Cells => Ty::many(Kind::FrozenSet, Ty::Fixed(vec![Ty::int(-1, 1 << 25); 2]), length),
            Annotation::Fixed(items) => {
                Ty::Fixed(items.iter().map(|item| of(item, numbers, LONGEST)).collect())
            }
            Annotation::Tuple(item) => many(Kind::Tuple, item),
            Annotation::List(item) => many(Kind::List, item),
            Annotation::Set(item) => many(Kind::Set, item),
            Annotation::FrozenSet(item) => many(Kind::FrozenSet, item),
        }
    }
    match annotation {
        Annotation::Int => Ty::int(0, numbers.high),
        _ => of(annotation, numbers, bounds.length.unwrap_or(LONGEST)),
    }
}

/// The rule, and whether it would be better off with more bits.
fn settle(
    module: &Module,
    function: &Function,
    inputs: &[Ty],
    wide: bool,
) -> Result<(Rule, bool), Unsupported> {
    let variables = Variables::of(module);
    let setup = variables.setup(function, false);
    let mut facts = Facts::default();
    for _ in 0..MOST_PASSES {
        let mut pass = Pass::new(module, facts, wide);
        let rule = pass.rule(function, &setup, inputs);
        if !std::mem::take(&mut pass.facts.grown) {
            if let Some(site) = pass.written.filter(|_| pass.blurred) {
                pass.site = site;
                pass.refuse("the text of a value that may be a bool or an int");
            }
            return pass.refusal.map_or(Ok((rule, pass.outgrown)), Err);
        }
        facts = pass.facts;
    }
    Err(Unsupported { span: function.name_span, construct: "values whose types never settle".into() })
}

/// What earlier passes learned. It only grows.
#[derive(Default)]
struct Facts<'m> {
    /// All that each slot may hold, and how often that has changed.
    types: HashMap<Slot<'m>, (Ty, usize)>,
    marks: HashSet<(Slot<'m>, Mark)>,
    /// How many levels deep each slot's collection is changed in place.
    changed: HashMap<Slot<'m>, u8>,
    /// Whether this pass has added to any of these.
    grown: bool,
}

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
enum Mark {
    /// It is assigned again after it is declared.
    Varies,
    /// It is read outside the block that first assigns it, so it is declared at the top of its function.
    Outlives,
    /// It is read at all.
    Read,
    /// A function that changes variables outside itself, or one that reads such variables.
    Writes,
    Watches,
    /// A function that is called before its definition is complete.
    Early,
}

struct Pass<'m> {
    module: &'m Module,
    facts: Facts<'m>,
    wide: bool,
    /// Every value of `Int`.
    full: Range,
    /// The top-level names that have been given out.
    globals: Vec<(Slot<'m>, String)>,
    prototypes: Vec<String>,
    definitions: Vec<String>,
    frame: Frame<'m>,
    /// The functions being translated, outermost first.
    open: Vec<Span>,
    /// How deeply expressions and calls are nested now.
    depth: usize,
    /// The user's code in hand.
    site: Span,
    refusal: Option<Unsupported>,
    /// Whether a number is expected to leave 64 bits, rather than merely not known to stay there.
    outgrown: bool,
    /// Whether a bool has been kept as an integer, and where an integer is written out, which would show that.
    blurred: bool,
    written: Option<Span>,
}

impl<'m> Pass<'m> {
    fn new(module: &'m Module, facts: Facts<'m>, wide: bool) -> Self {
        Self {
            module,
            facts,
            wide,
            full: Range::of_bits(if wide { 128 } else { 64 }),
            globals: Vec::new(),
            prototypes: Vec::new(),
            definitions: Vec::new(),
            frame: Frame::default(),
            open: Vec::new(),
            depth: 0,
            site: Span::default(),
            refusal: None,
            outgrown: false,
            blurred: false,
            written: None,
        }
    }

    /// Notes a construct, worded to follow "uses". It counts only in the last pass, as types may be missing
    /// before that.
    fn refuse(&mut self, construct: impl Into<String>) -> Code<'m> {
        self.refusal.get_or_insert_with(|| Unsupported { span: self.site, construct: construct.into() });
        Code::default()
    }

    fn mark(&mut self, slot: Slot<'m>, mark: Mark) {
        self.facts.grown |= self.facts.marks.insert((slot, mark));
    }

    fn is(&self, slot: Slot<'m>, mark: Mark) -> bool {
        self.facts.marks.contains(&(slot, mark))
    }

    fn type_of(&self, slot: Slot<'m>) -> Ty {
        self.facts.types.get(&slot).map(|(ty, _)| ty.clone()).unwrap_or_default()
    }

    fn changed(&self, slot: Slot<'m>) -> u8 {
        self.facts.changed.get(&slot).copied().unwrap_or(0)
    }

    /// Records that `slot` may hold a `ty`, and gives all that it may hold.
    fn admit(&mut self, slot: Slot<'m>, ty: &Ty) -> Ty {
        let old = self.type_of(slot);
        let new = self.join(&old, ty);
        if new != old && new != Ty::Unknown {
            let (known, changes) = self.facts.types.entry(slot).or_default();
            *known = if *changes < PATIENCE { new } else { new.widened(&old, self.full) };
            *changes += 1;
            self.facts.grown = true;
        }
        self.type_of(slot)
    }

    fn join(&mut self, a: &Ty, b: &Ty) -> Ty {
        let has_bool = |ty: &Ty| ty.contains(&|ty| *ty == Ty::Bool);
        let has_int = |ty: &Ty| ty.contains(&|ty| matches!(ty, Ty::Int(_)));
        self.blurred |=
            (has_bool(a) && has_int(b) || has_int(a) && has_bool(b)) && a.spelling() != b.spelling();
        match a.join(b) {
            Some(ty) if ty.size() <= LARGEST_TYPE => ty,
            Some(_) => self.refuse("very deeply nested values").ty,
            None if *a == Ty::Void || *b == Ty::Void => self.refuse("a value that may be `None`").ty,
            None => self.refuse(format!("a value that may be `{}` or `{}`", a.spelling(), b.spelling())).ty,
        }
    }
}
