//! Lowers the making, reading and changing of collections.

use super::builder::Arrivals;
use super::ir::{Inst, Op, Routine, Word, header};
use super::types::{CollectionKind, Type};
use super::value::{Data, Removed, Rest, Source, Value};
use super::{Lower, Lowered};

pub fn item_type(collection: &Data) -> &Type {
    &collection.ty.inner()[0]
}

fn may_be_set(kind: CollectionKind) -> bool {
    matches!(kind, CollectionKind::Set | CollectionKind::Mixed)
}

impl<'m> Lower<'m> {
    pub(super) fn field(&mut self, collection: &Data, offset: i32) -> Word {
        let known = self.code.headers.iter().find(|(place, _)| *place == (collection.word(), offset));
        let known = known.map(|(_, word)| *word);
        known.unwrap_or_else(|| {
            self.define(offset == header::ITEMS, |var| Inst::Load(var, collection.word(), offset))
        })
    }

    /// Reads the header of an argument that cannot change, so that loops need not.
    pub(super) fn read_header(&mut self, argument: &Data) {
        if argument.ty.kind().is_some_and(|kind| !kind.is_mutable()) {
            for offset in [header::ITEMS, header::LENGTH] {
                let word = self.field(argument, offset);
                self.code.headers.push(((argument.word(), offset), word));
            }
        }
    }

    pub(super) fn length(&mut self, value: Value<'m>) -> Lowered<Word> {
        if let Some(fields) = value.fields() {
            return Ok(Word::Const(fields.len() as i64));
        }
        if let Value::Rest(Rest { whole, removed: Removed::Places(_, j), added }) = &value
            && added.is_empty()
        {
            let whole = self.field(whole, header::LENGTH);
            let second = self.op(Op::LessOrEqual, 0, *j);
            let removed = self.op(Op::Add, second, 1);
            return Ok(self.op(Op::Subtract, whole, removed));
        }
        let data = self.present_data(value)?;
        match (&data.ty, data.words.first()) {
            (Type::Collection(..), Some(Word::Literal(index))) => {
                Ok(Word::Const(self.program.literals[*index].chars().count() as i64))
            }
            (Type::Collection(_, item), _)
                if matches!(**item, Type::Unknown(_)) && data.ty.is_immutable() =>
            {
                Ok(Word::Const(0))
            }
            (Type::Collection(..), _) => Ok(self.field(&data, header::LENGTH)),
            (Type::Fixed(items), _) => Ok(Word::Const(items.len() as i64)),
            (Type::Range, _) => {
                let length = self.prelude("operators", "range_length", vec![data.into()])?;
                self.integer(length)
            }
            (ty, _) => Err(self.fail(format!("a value of type `{ty}` has no length"), None, &[])),
        }
    }

    /// Puts a set or a dict back in order, since changes to a large one do not keep it.
    pub(super) fn settle(&mut self, collection: &Data) -> Lowered {
        if !collection.ty.kind().is_some_and(|kind| may_be_set(kind) || kind.is_dict()) {
            return Ok(());
        }
        let index = self.field(collection, header::INDEX);
        self.when(index, |lower| {
            let arguments = [lower.type_word(item_type(collection)), collection.word()];
            lower.runtime(Routine::Settle, &arguments, Type::Int);
            Ok(())
        })
    }

    /// Settles every set in a value, for the runtime to compare or pack it.
    pub(super) fn settle_all(&mut self, value: &Data) -> Lowered {
        let has_set = |ty: &Type| ty.contains(&|inner| inner.kind().is_some_and(may_be_set));
        if !value.ty.inner().iter().any(has_set) {
            return self.settle(value);
        }
        let arguments = [self.type_word(&value.ty), self.spill(&value.words)];
        self.runtime(Routine::SettleAll, &arguments, Type::Int);
        Ok(())
    }

    fn address(&mut self, collection: &Data, index: Word) -> Word {
        let items = self.field(collection, header::ITEMS);
        let offset = self.op(Op::Multiply, index, 8 * item_type(collection).width() as i64);
        self.op(Op::Add, items, offset)
    }

    /// What is stored at an index that is known to be in range: for a string, a code point.
    pub(super) fn raw(&mut self, collection: &Data, index: Word) -> Data {
        let address = self.address(collection, index);
        self.load(item_type(collection), address, 0)
    }

    /// The item at an index that is known to be in range.
    pub(super) fn item(&mut self, collection: &Data, index: Word) -> Lowered<Data> {
        match (collection.ty.kind(), item_type(collection)) {
            (_, Type::Unknown(_)) => Err(self.leave("an item of an empty collection")),
            (Some(CollectionKind::Str), _) => Ok(self.share(collection, index, Word::Const(1))),
            _ => Ok(self.raw(collection, index)),
        }
    }

    /// A new header, followed by room for `room` items.
    pub(super) fn header(&mut self, ty: Type, items: Option<Word>, length: Word, room: Word) -> Data {
        let bytes = self.op(Op::Multiply, room, 8 * ty.inner()[0].width() as i64);
        let bytes = self.op(Op::Add, bytes, header::SIZE);
        let address = self.define(true, |var| Inst::Allocate(var, bytes));
        let items = items.unwrap_or_else(|| self.op(Op::Add, address, header::SIZE));
        self.store(address, header::ITEMS, &[items, length, room, Word::Const(0)]);
        Data::new(ty, address)
    }

    /// A run of items that is known to be in range, without a copy. It must not be changed.
    pub(super) fn share(&mut self, collection: &Data, start: Word, count: Word) -> Data {
        let items = self.address(collection, start);
        self.header(collection.ty.clone(), Some(items), count, Word::Const(0))
    }

    pub(super) fn filled(&mut self, kind: CollectionKind, item: &Type, items: &[Data]) -> Data {
        let count = Word::Const(items.len() as i64);
        let made = self.header(Type::of(kind, item.clone()), None, count, count);
        let words: Vec<Word> = items.iter().flat_map(|item| item.words.clone()).collect();
        self.store(made.word(), header::SIZE as i32, &words);
        made
    }

    /// Converts `item` for storing in `collection`, or asks for a wider collection.
    pub(super) fn admit(&mut self, collection: &Data, item: Data) -> Lowered<Data> {
        let ty = self.admitted(collection, &item.ty)?;
        self.convert(item, &ty)
    }

    /// The type of the collection's items, if it holds `item` too.
    pub(super) fn admitted(&mut self, collection: &Data, item: &Type) -> Lowered<Type> {
        let own = item_type(collection);
        let joined = if matches!(item, Type::Unknown(_)) { own.clone() } else { self.join(own, item)? };
        match collection.ty.kind() {
            Some(kind) if joined != *own => Err(self.widen(&collection.ty, &Type::of(kind, joined))),
            _ => Ok(joined),
        }
    }

    /// Stores an item of the collection's own type at an index that is known to be in range.
    pub(super) fn put(&mut self, collection: &Data, index: Word, item: &Data) {
        let address = self.address(collection, index);
        self.store(address, 0, &item.words);
        if item.ty.addresses().contains(&true) {
            self.push(Inst::Touch(collection.word()));
        }
    }

    /// Appends an item of the collection's own type.
    pub(super) fn append(&mut self, collection: &Data, item: &Data) -> Lowered {
        let length = self.field(collection, header::LENGTH);
        let room = self.field(collection, header::ROOM);
        let full = self.op(Op::LessOrEqual, room, length);
        self.when(full, |lower| {
            let arguments = [lower.type_word(&item.ty), collection.word()];
            lower.runtime(Routine::Grow, &arguments, Type::Int);
            Ok(())
        })?;
        self.put(collection, length, item);
        let longer = self.op(Op::Add, length, 1);
        self.store(collection.word(), header::LENGTH, &[longer]);
        Ok(())
    }

    /// A new collection of `change` applied to what each place of `data` stores.
    pub(super) fn mapped(
        &mut self,
        data: Data,
        kind: CollectionKind,
        item: &Type,
        change: &mut dyn FnMut(&mut Self, Data) -> Lowered<Data>,
    ) -> Lowered<Data> {
        self.settle(&data)?;
        let made = self.filled(kind, item, &[]);
        let row = Data { ty: Type::of(CollectionKind::Tuple, item_type(&data).clone()), words: data.words };
        self.each(row.into(), &mut |lower, each| {
            let each = lower.data(each)?;
            let changed = change(lower, each)?;
            lower.append(&made, &changed)
        })?;
        Ok(made)
    }

    /// A new collection of the items of any iterable.
    pub(super) fn collect(&mut self, items: Value<'m>, kind: CollectionKind) -> Lowered<Data> {
        let items = self.present(items)?;
        let made = if let Some(fields) = items.fields() {
            let fields = self.all_data(fields)?;
            let item = fields.iter().try_fold(Type::Unknown(0), |all, field| self.join(&all, &field.ty))?;
            let fields =
                fields.into_iter().map(|field| self.convert(field, &item)).collect::<Lowered<Vec<_>>>()?;
            self.filled(CollectionKind::Tuple, &item, &fields)
        } else if let Some(from) =
            items.ty().and_then(Type::kind).filter(|from| *from != CollectionKind::Str && !from.is_dict())
        {
            let data = self.data(items)?;
            self.settle(&data)?;
            let copy =
                if from.is_mutable() || kind.is_mutable() || kind != CollectionKind::Tuple && kind != from {
                    self.copied(&data, kind)?
                } else {
                    data
                };
            if from.is_set() || from == CollectionKind::Heaps && !kind.is_set() {
                return self.recast(copy, kind);
            }
            copy
        } else {
            self.drained(items)?
        };
        self.sealed(made, kind)
    }

    /// A copy that is to become a collection of this kind.
    fn copied(&mut self, data: &Data, kind: CollectionKind) -> Lowered<Data> {
        let item = self.type_word(item_type(data));
        let length = self.length(data.clone().into())?;
        let may_share = if matches!(kind, CollectionKind::Tuple | CollectionKind::List) {
            self.may_share(data)
        } else {
            0.into()
        };
        let arguments = [item, data.word(), 0.into(), 1.into(), length];
        if may_share == Word::Const(0) {
            return Ok(self.runtime(Routine::Copy, &arguments, data.ty.clone()));
        }
        if may_share == Word::Const(1) {
            return Ok(self.share(data, 0.into(), length));
        }
        let copy = self.var(true);
        let other = self.label();
        let after = self.label();
        self.guard(may_share, other)?;
        let shared = self.share(data, 0.into(), length);
        self.set(copy, shared.word());
        self.jump(after);
        self.enter(other)?;
        self.push(Inst::Runtime(copy, Routine::Copy, arguments.to_vec()));
        self.enter(after)?;
        Ok(Data::new(data.ty.clone(), copy))
    }

    /// Converts an unshared collection to `kind`, and sorts it if that is a set.
    pub(super) fn sealed(&mut self, made: Data, kind: CollectionKind) -> Lowered<Data> {
        let made = self.recast(made, kind)?;
        if kind.is_set() {
            let arguments = [self.type_word(item_type(&made)), made.word(), Word::Const(1)];
            self.runtime(Routine::Sort, &arguments, Type::Int);
        }
        Ok(made)
    }

    /// A bound on the items of a comprehension over one immutable collection.
    fn most_items(&mut self, items: &Value<'m>) -> Option<Word> {
        let Value::Stream(stream) = items else { return None };
        let source = stream.source.take();
        let bound = match &source {
            Some(Source::Comprehension(each, Value::Data(first), _)) if each.clauses.len() == 1 => {
                let bounded =
                    first.ty.kind().is_some_and(|kind| !kind.is_mutable()) && item_type(first).width() > 0;
                bounded.then(|| self.field(first, header::LENGTH))
            }
            _ => None,
        };
        stream.source.set(source);
        bound
    }

    /// Collects an iterator into a new tuple. The allocation and the appends are emitted last, once the type
    /// of the items is known.
    fn drained(&mut self, items: Value<'m>) -> Lowered<Data> {
        /// Room for the first few items costs nothing.
        const FIRST_ROOM: i64 = 16;
        let bound = self.most_items(&items);
        let address = self.var(true);
        let count = self.counter(0);
        let mut opening = Arrivals::new();
        let mut arrivals = Arrivals::new();
        let opened = self.suspend(&mut opening, Data::none());
        let mut resumptions = Vec::new();
        let after = self.label();
        let _ = self.each(items, &mut |lower, item| {
            let item = lower.data(item)?;
            resumptions.push(lower.suspend(&mut arrivals, item));
            Ok(())
        });
        self.jump(after);
        let typed = |item: &Type| Data::new(Type::of(CollectionKind::Tuple, item.clone()), address);
        let item = self.resume(arrivals, |lower, index, item| {
            if bound.is_some() {
                lower.put(&typed(&item.ty), count.into(), &item);
                lower.advance(count);
            } else if lower.append(&typed(&item.ty), &item).is_err() {
                return;
            }
            lower.jump(resumptions[index]);
        })?;
        self.resume(opening, |lower, _, _| {
            let made =
                lower.header(typed(&item).ty, None, Word::Const(0), bound.unwrap_or(FIRST_ROOM.into()));
            lower.set(address, made.word());
            lower.jump(opened);
        })?;
        self.enter(after)?;
        if bound.is_some() {
            self.store(address.into(), header::LENGTH, &[count.into()]);
        }
        Ok(typed(&item))
    }

    /// The items of any iterable as a tuple, for reading at once: it may be the collection itself.
    pub(super) fn row(&mut self, items: Value<'m>) -> Lowered<Data> {
        match items.ty().and_then(Type::kind) {
            Some(kind) if kind != CollectionKind::Str && !kind.is_dict() => {
                let data = self.data(items)?;
                self.settle(&data)?;
                Ok(Data { ty: Type::of(CollectionKind::Tuple, item_type(&data).clone()), words: data.words })
            }
            _ => self.collect(items, CollectionKind::Tuple),
        }
    }

    /// A collection as it is, and any other iterable as a tuple.
    pub(super) fn collection(&mut self, items: Value<'m>) -> Lowered<Data> {
        if items.ty().and_then(Type::kind).is_some() { self.data(items) } else { self.row(items) }
    }

    /// Two collections as tuples with one type of item.
    pub(super) fn matched(&mut self, a: Data, b: Data) -> Lowered<(Data, Data)> {
        let ty = Type::of(CollectionKind::Tuple, self.join(item_type(&a), item_type(&b))?);
        let mut fitted = |side: Data| {
            // Items of another type are copied.
            if *item_type(&side) != ty.inner()[0] {
                self.settle(&side)?;
            }
            let row =
                Data { ty: Type::of(CollectionKind::Tuple, item_type(&side).clone()), words: side.words };
            self.convert(row, &ty)
        };
        Ok((fitted(a)?, fitted(b)?))
    }

    /// A new tuple of what two collections store.
    pub(super) fn concat(&mut self, a: Data, b: Data) -> Lowered<Data> {
        let (a, b) = self.matched(a, b)?;
        let arguments = [self.type_word(item_type(&a)), a.word(), b.word()];
        Ok(self.runtime(Routine::Concat, &arguments, a.ty))
    }
}
