//! Decides whether each function that grundy calls depends on its arguments alone.

use std::collections::BTreeMap;

use super::caches::Caches;
use super::heap::{FAILURE, Id, Phase, RESULT, Site, Thing, Things};
use super::trace::{Change, ChangeKind, Tracer};
use super::{Doubt, Place};
use crate::contract::Entry;
use crate::diagnostic::Diagnostic;

/// The example that each refusal of a stored value ends with.
const EXAMPLE: &str = "    def start(n, k):
        return n, k

    def moves(n, k):
        for take in range(1, min(n, k) + 1):
            yield n - take, k";

/// How to put right a file whose results depend on `what`.
pub fn advice(what: &str) -> String {
    format!("make {what} a part of the position and pass it on in each move, as `k` is here:\n\n{EXAMPLE}")
}

/// The reason to refuse the file, or else the functions that must be checked as they run.
pub(super) fn judge(tracer: &Tracer<'_>) -> Result<BTreeMap<Entry, Doubt>, Diagnostic> {
    let changes: Vec<&Change> =
        tracer.record.changes.iter().filter(|change| matches!(change.phase, Phase::Call(_))).collect();
    let caches = (!changes.is_empty()).then(|| Caches::find(tracer));
    let mut doubts = BTreeMap::new();
    // `inputs` only chooses what to ask, so it may depend on anything.
    for entry in Entry::ALL.into_iter().filter(|entry| *entry != Entry::Inputs) {
        let reader = Reader::new(tracer, entry);
        let mut doubt = reader.varying()?;
        for &change in &changes {
            let is_cache = caches.as_ref().is_some_and(|caches| caches.excuse(tracer, change, reader.phase));
            if reader.matters.contains(&change.target) && !is_cache {
                reader.refuse_if_plain(change, &changes)?;
                doubt.get_or_insert_with(|| Doubt {
                    place: place(tracer, change.site),
                    construct: format!("{}, which changes after the file has loaded", name(tracer, change)),
                });
            }
        }
        if let Some((_, site, path)) = tracer.record.unknown_calls.iter().find(|call| call.0 == reader.phase)
        {
            doubt.get_or_insert(Doubt { place: place(tracer, *site), construct: format!("`{path}`") });
        }
        if let Some((site, construct)) = &tracer.record.reflection {
            doubt.get_or_insert(Doubt { place: place(tracer, *site), construct: construct.clone() });
        }
        doubts.extend(doubt.map(|doubt| (entry, doubt)));
    }
    Ok(doubts)
}

/// A function that grundy calls.
struct Reader<'t, 'a> {
    tracer: &'t Tracer<'a>,
    entry: Entry,
    phase: Phase,
    /// All that its results may depend on.
    matters: Things,
}

impl<'t, 'a> Reader<'t, 'a> {
    fn new(tracer: &'t Tracer<'a>, entry: Entry) -> Self {
        let phase = Phase::Call(entry.name());
        Self { tracer, entry, phase, matters: origins(tracer, phase, [RESULT, FAILURE]) }
    }

    /// Refuses a result that plainly depends on chance or the clock, in the call or as the file loads.
    ///
    /// Repeating a call cannot show up a rare chance or a slow clock, so only a few uses are left in doubt.
    fn varying(&self) -> Result<Option<Doubt>, Diagnostic> {
        let tracer = self.tracer;
        // A failure that is caught can alter a result.
        let decides = if tracer.record.catches.contains(&self.phase) {
            self.matters.clone()
        } else {
            origins(tracer, self.phase, [RESULT])
        };
        let stored_decides = origins(tracer, Phase::Load, self.stored(&decides));
        // Any branch that is taken while loading may affect what is stored.
        let stored_matters = origins(tracer, Phase::Load, self.stored(&self.matters).chain([RESULT]));
        let mut doubt = None;
        // A use within the call is the plainer fault, so it comes first.
        let in_call = tracer.record.reads.iter().filter(|read| read.1 == self.phase);
        let in_loading = tracer.record.reads.iter().filter(|read| read.1 == Phase::Load);
        for &(id, phase, site) in in_call.chain(in_loading) {
            let Thing::Varying(path) = tracer.heap.thing(id) else { continue };
            let (is_plain, occasion) = if phase == self.phase && self.matters.contains(&id) {
                (decides.contains(&id), "call to call")
            } else if phase == Phase::Load && stored_matters.contains(&id) {
                (stored_decides.contains(&id), "run to run")
            } else {
                continue;
            };
            let place = place(tracer, site);
            if !is_plain || self.may_be_harmless(path, phase, site) {
                doubt = Some(Doubt { place, construct: format!("`{path}`") });
                continue;
            }
            let message =
                format!("`{}` depends on `{path}`, which differs from {occasion}", self.entry.name());
            if phase == Phase::Load {
                return Err(place
                    .fault(message)
                    .help("write the value out, so that each run plays the same game"));
            }
            return Err(place.fault(message).help(advice("the value")));
        }
        Ok(doubt)
    }

    /// Those of these things that the file's top level may have left behind.
    fn stored(&self, things: &Things) -> impl Iterator<Item = Id> {
        let is_stored =
            |id: &Id| self.tracer.lasts(*id) && !matches!(self.tracer.heap.thing(*id), Thing::Varying(_));
        things.iter().copied().filter(is_stored)
    }

    /// Whether a use of `random` follows a seed, or may do no more than shuffle.
    fn may_be_harmless(&self, path: &str, phase: Phase, site: Site) -> bool {
        let record = &self.tracer.record;
        let shuffles = ["random.Random", "random.shuffle"].contains(&path) || record.shuffles.contains(&site);
        path.starts_with("random.") && (shuffles || record.seeds_random.contains(&phase))
    }

    /// Refuses a change that plainly carries something from one call to another.
    fn refuse_if_plain(&self, change: &Change, all: &[&Change]) -> Result<(), Diagnostic> {
        let Phase::Call(writer) = change.phase else { return Ok(()) };
        if !change.is_sure {
            return Ok(());
        }
        let name = || name(self.tracer, change);
        let place = place(self.tracer, change.site);
        if change.kind == ChangeKind::UseUp {
            let message = format!("`{writer}` uses up {}, an iterator that later calls need too", name());
            let help = "keep the items in a list, as in `TAKES = [k * k for k in range(1, 10)]`";
            return Err(place.fault(message).help(help));
        }
        let mut own = all.iter().filter(|own| own.phase == self.phase && own.target == change.target);
        if change.phase != self.phase {
            // The reader may do the same itself, or only use the variable as room to work in.
            let is_alike = |own: &Change| {
                own.site == change.site
                    || own.is_sure && own.kind == ChangeKind::Edit && change.kind == own.kind
            };
            if own.any(|own| is_alike(own) || own.kind == ChangeKind::Overwrite) {
                return Ok(());
            }
            let message = format!("`{writer}` changes {}, which `{}` depends on", name(), self.entry.name());
            return Err(place.fault(message).help(advice(&name())));
        }
        if own.any(|later| later.is_sure && self.yields_between(change, later)) {
            let message =
                format!("`{writer}` changes {} around a `yield`, so other calls can see the change", name());
            return Err(place.fault(message).help(advice(&name())));
        }
        Ok(())
    }

    fn yields_between(&self, first: &Change, second: &Change) -> bool {
        let is_between = |(frame, site): &(usize, Site)| {
            *frame == first.frame
                && first.site.span.end <= site.span.start
                && site.span.end <= second.site.span.start
        };
        // Filling one entry of a memo before a `yield` and another after it undoes nothing.
        let text = |change: &Change| self.tracer.modules[change.site.module].source.slice(change.site.span);
        let may_undo =
            text(first) == text(second) || first.kind == ChangeKind::Edit && second.kind == ChangeKind::Edit;
        first.frame == second.frame && may_undo && self.tracer.record.yields.iter().any(is_between)
    }
}

/// These things, all that they hold, and all that `phase` works them out from.
fn origins(tracer: &Tracer<'_>, phase: Phase, things: impl IntoIterator<Item = Id>) -> Things {
    let mut found = Things::new();
    let mut waiting = Vec::from_iter(things);
    while let Some(id) = waiting.pop() {
        if found.insert(id) {
            waiting.extend(tracer.heap.held_by(id));
            waiting.extend(tracer.record.sources.get(&(phase, id)).into_iter().flatten());
        }
    }
    found
}

pub(super) fn place(tracer: &Tracer<'_>, site: Site) -> Place {
    let source = tracer.modules[site.module].source;
    if site.span.end as usize > source.text.len() {
        Place::Nowhere
    } else if site.module == 0 {
        Place::InFile(site.span)
    } else {
        Place::Beside(format!("line {} of {}", source.line(site.span), source.name))
    }
}

/// What to call the thing that is changed.
fn name(tracer: &Tracer<'_>, change: &Change) -> String {
    let heap = &tracer.heap;
    let holders = || (0..heap.len()).filter(|id| tracer.lasts(*id));
    let directly = holders().filter(|id| heap.held_by(*id).contains(&change.target));
    let deeply = holders().filter(|id| heap.within([*id]).contains(&change.target));
    let found = [change.target].into_iter().chain(directly).chain(deeply).find_map(|id| own_name(tracer, id));
    found.map_or("a stored value".to_owned(), |name| format!("`{name}`"))
}

fn own_name<'t>(tracer: &'t Tracer<'_>, id: Id) -> Option<&'t str> {
    match tracer.heap.thing(id) {
        // The name of a default ends with that of its parameter.
        Thing::Attribute { name, .. } | Thing::Variable { name, .. } | Thing::Library(name) => {
            name.rsplit(' ').next()
        }
        _ => None,
    }
}
