//! The things that a file's code can refer to, and what each of them may hold.
//!
//! One [`Thing`] stands for many objects: all that one expression makes during one [`Phase`].

use std::collections::{BTreeSet, HashMap};

use super::library::Shape;
use crate::source::Span;

/// The index of a [`Thing`].
pub type Id = usize;

/// All that an expression may be.
pub type Things = BTreeSet<Id>;

/// Any number, string or other value that cannot change and holds nothing.
pub const PLAIN: Id = 0;

/// What a call gives back or decides. Whatever flows here matters.
pub const RESULT: Id = 1;

/// Holds all that has been raised.
pub const RAISED: Id = 2;

/// Whether a call fails. What flows here can stop a call, but cannot alter what it gives.
pub const FAILURE: Id = 3;

/// When some code runs.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub enum Phase {
    Load,
    /// In a call, by grundy, of the function with this name.
    Call(&'static str),
    /// It is a function that nothing was seen to call.
    Unseen,
}

/// A place in the game file, which is module 0, or in a module beside it.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct Site {
    pub module: usize,
    pub span: Span,
}

impl Site {
    pub fn contains(self, inner: Self) -> bool {
        self.module == inner.module && self.span.start <= inner.span.start && inner.span.end <= self.span.end
    }
}

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum Thing {
    /// One of [`PLAIN`], [`RESULT`], [`RAISED`] and [`FAILURE`].
    Marker(Id),
    /// A collection or a library's object. `inner` is for the tuples that a call such as `zip` also makes.
    Object {
        site: Site,
        shape: Shape,
        made: Phase,
        inner: bool,
    },
    Class {
        site: Site,
        made: Phase,
    },
    Instance {
        class: Id,
        site: Site,
        made: Phase,
    },
    /// A `def` or a `lambda`, and the frame in which it was defined.
    Function {
        site: Site,
        outer: usize,
    },
    /// A function under `functools.cache`.
    Cached {
        function: Id,
        made: Phase,
    },
    /// A function under `property`, `staticmethod` or `classmethod`.
    Decorated {
        function: Id,
        decorator: String,
    },
    Method {
        receiver: Id,
        function: Id,
    },
    /// An attribute that the file does not define.
    LibraryMethod {
        receiver: Id,
        name: String,
    },
    Module(usize),
    Library(String),
    /// The attributes of a thing as a dict, as from `globals()`.
    Namespace(Id),
    /// A module's variables are its attributes.
    Attribute {
        owner: Id,
        name: String,
    },
    Variable {
        frame: usize,
        name: String,
    },
    Returned {
        frame: usize,
    },
    /// The result of a call that gives something else each time.
    Varying(String),
}

pub struct Heap {
    things: Vec<Thing>,
    ids: HashMap<Thing, Id>,
    holds: Vec<Things>,
    /// The attributes of each thing.
    attributes: HashMap<Id, Vec<Id>>,
    /// Whether anything has been added since this was last cleared.
    pub grew: bool,
    /// How many values have been put anywhere, new or not. It measures the work done.
    pub puts: usize,
}

impl Heap {
    pub fn new() -> Self {
        let mut heap = Self {
            things: Vec::new(),
            ids: HashMap::new(),
            holds: Vec::new(),
            attributes: HashMap::new(),
            grew: false,
            puts: 0,
        };
        for marker in [PLAIN, RESULT, RAISED, FAILURE] {
            heap.id(Thing::Marker(marker));
        }
        heap
    }

    pub fn id(&mut self, thing: Thing) -> Id {
        if let Some(id) = self.ids.get(&thing) {
            return *id;
        }
        let id = self.things.len();
        if let Thing::Attribute { owner, .. } = thing {
            self.attributes.entry(owner).or_default().push(id);
        }
        self.ids.insert(thing.clone(), id);
        self.things.push(thing);
        self.holds.push(Things::new());
        id
    }

    pub fn find(&self, thing: &Thing) -> Option<Id> {
        self.ids.get(thing).copied()
    }

    pub fn thing(&self, id: Id) -> &Thing {
        &self.things[id]
    }

    pub fn len(&self) -> usize {
        self.things.len()
    }

    pub fn attribute(&mut self, owner: Id, name: &str) -> Id {
        self.id(Thing::Attribute { owner, name: name.to_owned() })
    }

    pub fn attributes(&self, owner: Id) -> Vec<Id> {
        self.attributes.get(&owner).cloned().unwrap_or_default()
    }

    /// The values of a variable or an attribute, or the items of a collection.
    pub fn held_by(&self, holder: Id) -> &Things {
        &self.holds[holder]
    }

    pub fn put(&mut self, holder: Id, values: &Things) {
        self.puts += values.len();
        let before = self.holds[holder].len();
        self.holds[holder].extend(values);
        self.grew |= self.holds[holder].len() > before;
    }

    pub fn shape(&self, id: Id) -> Option<Shape> {
        match self.things[id] {
            Thing::Object { shape, .. } => Some(shape),
            _ => None,
        }
    }

    /// These things, and all that they hold at any depth.
    pub fn within(&self, roots: impl IntoIterator<Item = Id>) -> Things {
        let mut found = Things::new();
        let mut waiting = Vec::from_iter(roots);
        while let Some(id) = waiting.pop() {
            if found.insert(id) {
                waiting.extend(&self.holds[id]);
            }
        }
        found
    }

    /// What these values are to a later call that finds them stored: objects as old as the file.
    pub fn kept(&mut self, values: &Things) -> Things {
        let mut seen = Things::new();
        let mut waiting = Vec::from_iter(values.iter().copied());
        while let Some(id) = waiting.pop() {
            let twin = self.twin(id);
            if twin == id || !seen.insert(id) {
                continue;
            }
            let mut pairs = vec![(id, twin)];
            for attribute in self.attributes(id) {
                if let Thing::Attribute { name, .. } = self.things[attribute].clone() {
                    pairs.push((attribute, self.attribute(twin, &name)));
                }
            }
            for (holder, its_twin) in pairs {
                let items = self.holds[holder].clone();
                let twins = items.iter().map(|item| self.twin(*item)).collect();
                self.put(its_twin, &twins);
                waiting.extend(items);
            }
        }
        values.iter().map(|id| self.twin(*id)).collect()
    }

    fn twin(&mut self, id: Id) -> Id {
        let mut thing = self.things[id].clone();
        if let Thing::Object { made, .. } | Thing::Instance { made, .. } = &mut thing {
            *made = Phase::Load;
        }
        self.id(thing)
    }
}
