//! Methods of collections and strings.

use super::Pass;
use super::calls::Call;
use super::effects::Use;
use super::objects::{ObjectKind, Value};
use super::patterns;
use super::state::Variable;
use crate::syntax::{Arguments, Expr, ExprKind};

impl<'m> Pass<'m> {
    /// `owner.name(...)`, for which the way that it is written says more than its values do.
    pub(super) fn call_written_method(
        &mut self,
        owner: &'m Expr,
        receiver: &Value,
        name: &'m str,
        written: &'m Arguments,
        call: &Call<'m>,
    ) -> Value {
        if name == "setdefault"
            && let [_, default] = &written.positional[..]
            && is_empty_collection(default)
        {
            return self.set_empty_default(receiver, call);
        }
        let result = self.call_method(receiver, name, call);
        if name == "sort"
            && !self.may_tie(receiver, call.keyword("key"))
            && let Some(variable) = Variable::of(owner)
            && let Some(binding) = self.state.variables.get_mut(&variable)
        {
            binding.value.is_sorted = true;
        }
        result
    }

    /// `table.setdefault(key, [])` does what a lookup in a `defaultdict` does.
    fn set_empty_default(&mut self, table: &Value, call: &Call<'m>) -> Value {
        let default = call.argument(1, "");
        // Turns of a loop that meet one key share its collection.
        for scope in &mut self.scopes {
            if !table.objects.is_subset(&scope.born) {
                scope.born.retain(|id| !default.objects.contains(id));
            }
        }
        self.record(table, Use::Insert);
        for one in table.each() {
            if self.kind(&one).is_dict() {
                self.add_items(&one, &call.argument(0, ""));
                self.add_values(&one, &default);
            }
        }
        self.stored_at(table, None)
    }

    pub(super) fn call_method(&mut self, receiver: &Value, name: &'m str, call: &Call<'m>) -> Value {
        let mut result = Value::number();
        for one in receiver.each() {
            let kind = self.kind(&one);
            if call.spread_is_unordered && !kind.is_set() {
                self.order_shows();
            }
            let value = match kind {
                ObjectKind::Text => self.text_method(name, call),
                ObjectKind::Set | ObjectKind::FrozenSet => self.set_method(&one, name, call),
                ObjectKind::Dict | ObjectKind::Counter | ObjectKind::DefaultDict => {
                    self.dict_method(&one, name, call)
                }
                ObjectKind::Tuple | ObjectKind::Choice | ObjectKind::List | ObjectKind::Heaps => {
                    self.list_method(&one, name, call)
                }
                _ => self.unknown_method(&one, call),
            };
            result.join(&value);
        }
        result
    }

    fn unknown_method(&mut self, receiver: &Value, call: &Call<'m>) -> Value {
        self.require_ordered(receiver);
        self.require_ordered(&call.any());
        self.record(receiver, Use::Other);
        Value::number()
    }

    fn text_method(&mut self, name: &str, call: &Call<'m>) -> Value {
        let arguments = call.any();
        self.items(&arguments);
        match name {
            "startswith" | "endswith" | "count" | "find" | "rfind" | "index" | "rindex" => Value::number(),
            "split" => self.make(ObjectKind::List, &Value::text()),
            _ if name.starts_with("is") => Value::number(),
            _ => {
                self.require_ordered(&arguments);
                Value::text()
            }
        }
    }

    fn set_method(&mut self, set: &Value, name: &str, call: &Call<'m>) -> Value {
        let arguments = call.any();
        match name {
            "add" => {
                self.record(set, Use::Add);
                self.add_items(set, &arguments);
            }
            "discard" | "remove" => {
                self.require_definite(&arguments);
                self.record(set, Use::Remove);
            }
            "update" => self.extend(set, &arguments, Use::Add),
            "difference_update" => self.extend(set, &arguments, Use::Remove),
            "intersection_update" => self.extend(set, &arguments, Use::Combine("&")),
            "symmetric_difference_update" => self.extend(set, &arguments, Use::Combine("^")),
            "clear" => self.record(set, Use::Other),
            "copy" | "union" | "intersection" | "difference" | "symmetric_difference" => {
                let items = self.items(&Value::union([set, &arguments]));
                return self.make(self.kind(set), &items);
            }
            "issubset" | "issuperset" | "isdisjoint" => {
                let items = self.items(&Value::union([set, &arguments]));
                self.require_definite(&items);
                self.may_stop_early(&arguments);
            }
            "pop" => self.order_shows(),
            // A set has no other method, which every engine reports.
            _ => {}
        }
        Value::number()
    }

    /// A method that takes an iterator's items one by one lets the iterator see the earlier ones.
    pub(super) fn require_untouched_by(&mut self, receiver: &Value, source: &Value) {
        for one in source.each() {
            let uses = &self.object(&one).deferred.uses;
            if self.is_unordered(&one) && uses.iter().any(|(id, _)| receiver.objects.contains(id)) {
                self.order_shows();
            }
        }
    }

    fn list_method(&mut self, list: &Value, name: &str, call: &Call<'m>) -> Value {
        let arguments = call.any();
        let is_mutable = self.kind(list) == ObjectKind::List;
        match name {
            "append" | "appendleft" | "insert" if is_mutable => {
                self.record(list, if name == "insert" { Use::Other } else { Use::Append });
                self.add_items(list, &arguments);
            }
            "extend" => self.extend(list, &arguments, Use::Append),
            "count" | "index" | "remove" => {
                if name == "index" {
                    self.require_ordered(list);
                }
                let compared = Value::union([&self.stored_items(list), &arguments]);
                self.read_deeply(&compared);
                self.require_definite(&compared);
                self.record(list, if name == "remove" { Use::Remove } else { Use::Read });
            }
            "copy" => {
                self.record(list, Use::Read);
                return self.copy(list);
            }
            "clear" | "reverse" | "sort" => self.record(list, Use::Other),
            _ => {
                self.unknown_method(list, call);
                return self.stored_items(list);
            }
        }
        Value::number()
    }

    fn dict_method(&mut self, dict: &Value, name: &str, call: &Call<'m>) -> Value {
        let key = call.argument(0, "");
        let keys = self.stored_items(dict);
        let values = self.object(dict).values.clone();
        let unordered = self.is_unordered(dict);
        match name {
            "keys" | "elements" | "values" | "items" => self.make_iterator(|pass| {
                pass.record(dict, Use::Read);
                let item = match name {
                    "values" => values,
                    "items" => pass.make_tuple(ObjectKind::Tuple, vec![keys, values]),
                    _ => keys,
                };
                (item, unordered)
            }),
            "get" | "pop" | "setdefault" => {
                let default = call.argument(1, "");
                self.require_definite(&key);
                self.record(dict, if name == "get" { Use::Read } else { Use::Other });
                if name == "setdefault" {
                    self.add_items(dict, &key);
                    self.add_values(dict, &default);
                }
                Value::union([&values, &default])
            }
            "most_common" => {
                self.record(dict, Use::Read);
                if unordered && !call.positional.is_empty() {
                    self.order_shows();
                }
                let pair = self.make_tuple(ObjectKind::Tuple, vec![keys, values]);
                self.gather(ObjectKind::List, &pair, unordered)
            }
            "copy" => {
                self.record(dict, Use::Read);
                self.copy(dict)
            }
            "__delitem__" | "clear" => {
                self.require_definite(&key);
                self.record(dict, if name == "clear" { Use::Other } else { Use::Remove });
                Value::number()
            }
            "update" if self.kind(dict) == ObjectKind::Counter => {
                self.extend(dict, &key, Use::Combine("+"));
                Value::number()
            }
            "update" => {
                self.record(dict, Use::Other);
                self.update_dict(dict, &key);
                Value::number()
            }
            _ => self.unknown_method(dict, call),
        }
    }

    /// Stores the pairs of another dict, or of any iterable.
    pub(super) fn update_dict(&mut self, dict: &Value, source: &Value) {
        for one in source.each() {
            let items = self.items(&one);
            if self.kind(&one).is_dict() {
                let values = self.object(&one).values.clone();
                self.add_items(dict, &items);
                self.add_values(dict, &values);
                if self.is_unordered(&one) {
                    self.scramble(dict.id());
                }
            } else {
                // If two pairs have one key, the last value stays.
                self.require_ordered(&one);
                self.add_pairs(dict, &items);
            }
        }
    }
}

fn is_empty_collection(expr: &Expr) -> bool {
    match &expr.kind {
        ExprKind::List(items) => items.is_empty(),
        _ => matches!(patterns::library_call(expr), Some(("set" | "list", []))),
    }
}
