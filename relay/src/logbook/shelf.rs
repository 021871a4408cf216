//! The two containers of a logbook. Each is shared until it is written to, and can say how it differs from before.

use std::collections::BTreeMap;
use std::fmt::Display;
use std::ops::{Deref, DerefMut, RangeBounds};
use std::str::FromStr;
use std::sync::Arc;

use serde::Serialize;
use serde::de::DeserializeOwned;

use crate::store::{Row, StoreError, corrupt, from_json, parse, to_json};

pub trait Shelf {
    fn load(&mut self, key: &str, document: Option<&str>) -> Result<(), StoreError>;

    /// Adds the rows that turn `before` into this.
    fn changes(&self, before: &Self, kind: &str, rows: &mut Vec<Row>) -> Result<(), StoreError>;

    /// The rows that make this from nothing, one at a time.
    fn rows(&self, kind: &str) -> impl Iterator<Item = Result<Row, StoreError>>;
}

/// Declares a struct of shelves, each stored under its field's name.
macro_rules! shelves {
    ($(#[$meta:meta])* pub struct $name:ident { $($(#[$field_meta:meta])* $field:ident: $shelf:ty,)+ }) => {
        $(#[$meta])*
        #[derive(Clone, Default)]
        pub struct $name {
            $($(#[$field_meta])* pub $field: $shelf,)+
        }

        impl $name {
            pub const KINDS: &[&str] = &[$(stringify!($field),)+];

            pub fn each_row<E: From<$crate::store::StoreError>>(
                &self,
                visit: &mut dyn FnMut($crate::store::Row) -> Result<(), E>,
            ) -> Result<(), E> {
                $(shelf::Shelf::rows(&self.$field, stringify!($field)).try_for_each(|row| visit(row?))?;)+
                Ok(())
            }

            pub fn load(&mut self, row: &$crate::store::Row) -> Result<(), $crate::store::StoreError> {
                match row.kind.as_str() {
                    $(stringify!($field) => shelf::Shelf::load(&mut self.$field, &row.key, row.document.as_deref()),)+
                    // A newer relay's, which is left as it is.
                    _ => Ok(()),
                }
            }

            pub fn changes(&self, before: &Self) -> Result<Vec<$crate::store::Row>, $crate::store::StoreError> {
                let mut rows = vec![];
                $(shelf::Shelf::changes(&self.$field, &before.$field, stringify!($field), &mut rows)?;)+
                Ok(rows)
            }
        }
    };
}
pub(super) use shelves;

/// One record, which starts as its default.
#[derive(Clone, Debug, Default)]
pub struct One<V>(Arc<V>);

/// Records by key, in order.
#[derive(Debug)]
pub struct Table<K, V>(Arc<BTreeMap<K, Arc<V>>>);

impl<V> One<V> {
    /// Quick, and false after any write, even one that changed nothing.
    pub fn is(&self, other: &Self) -> bool {
        Arc::ptr_eq(&self.0, &other.0)
    }
}

impl<V> Deref for One<V> {
    type Target = V;

    fn deref(&self) -> &V {
        &self.0
    }
}

impl<V: Clone> DerefMut for One<V> {
    fn deref_mut(&mut self) -> &mut V {
        Arc::make_mut(&mut self.0)
    }
}

impl<V: Default + PartialEq + Serialize + DeserializeOwned> Shelf for One<V> {
    fn load(&mut self, _: &str, document: Option<&str>) -> Result<(), StoreError> {
        self.0 = Arc::new(document.map(from_json).transpose()?.unwrap_or_default());
        Ok(())
    }

    fn changes(&self, before: &Self, kind: &str, rows: &mut Vec<Row>) -> Result<(), StoreError> {
        if !self.is(before) && self.0 != before.0 {
            rows.push(Row { kind: kind.into(), key: String::new(), document: Some(readable(&*self.0)?) });
        }
        Ok(())
    }

    fn rows(&self, kind: &str) -> impl Iterator<Item = Result<Row, StoreError>> {
        (*self.0 != V::default()).then(|| row_of(kind, "", &*self.0)).into_iter()
    }
}

impl<K: Ord + Clone, V: Clone> Table<K, V> {
    /// As [`One::is`].
    pub fn is(&self, other: &Self) -> bool {
        Arc::ptr_eq(&self.0, &other.0)
    }

    pub fn len(&self) -> usize {
        self.0.len()
    }

    pub fn is_empty(&self) -> bool {
        self.0.is_empty()
    }

    pub fn get(&self, key: &K) -> Option<&V> {
        self.0.get(key).map(|value| &**value)
    }

    pub fn get_key_value(&self, key: &K) -> Option<(&K, &V)> {
        self.0.get_key_value(key).map(|(key, value)| (key, &**value))
    }

    pub fn iter(&self) -> impl DoubleEndedIterator<Item = (&K, &V)> {
        self.range(..)
    }

    pub fn values(&self) -> impl DoubleEndedIterator<Item = &V> {
        self.iter().map(|(_, value)| value)
    }

    pub fn range(&self, keys: impl RangeBounds<K>) -> impl DoubleEndedIterator<Item = (&K, &V)> {
        self.0.range(keys).map(|(key, value)| (key, &**value))
    }

    pub fn get_mut(&mut self, key: &K) -> Option<&mut V> {
        Arc::make_mut(&mut self.0).get_mut(key).map(Arc::make_mut)
    }

    pub fn or_default(&mut self, key: K) -> &mut V
    where
        V: Default,
    {
        Arc::make_mut(Arc::make_mut(&mut self.0).entry(key).or_default())
    }

    pub fn insert(&mut self, key: K, value: V) {
        Arc::make_mut(&mut self.0).insert(key, Arc::new(value));
    }

    pub fn remove(&mut self, key: &K) -> Option<V> {
        Arc::make_mut(&mut self.0).remove(key).map(Arc::unwrap_or_clone)
    }
}

impl<K, V> Default for Table<K, V> {
    fn default() -> Self {
        Self(Arc::default())
    }
}

impl<K, V> Clone for Table<K, V> {
    fn clone(&self) -> Self {
        Self(self.0.clone())
    }
}

impl<K, V> Shelf for Table<K, V>
where
    K: Ord + Clone + Display + FromStr<Err: Display>,
    V: Clone + PartialEq + Serialize + DeserializeOwned,
{
    fn load(&mut self, key: &str, document: Option<&str>) -> Result<(), StoreError> {
        match document {
            Some(document) => self.insert(parse(key)?, from_json(document)?),
            None => drop(self.remove(&parse(key)?)),
        }
        Ok(())
    }

    fn changes(&self, before: &Self, kind: &str, rows: &mut Vec<Row>) -> Result<(), StoreError> {
        if self.is(before) {
            return Ok(());
        }
        let row = |key: &K, document| Row { kind: kind.into(), key: key.to_string(), document };
        for (key, value) in self.0.iter() {
            if before.0.get(key).is_none_or(|old| !Arc::ptr_eq(old, value) && old != value) {
                rows.push(row(key, Some(readable(&**value)?)));
            }
        }
        rows.extend(before.0.keys().filter(|key| !self.0.contains_key(key)).map(|key| row(key, None)));
        Ok(())
    }

    fn rows(&self, kind: &str) -> impl Iterator<Item = Result<Row, StoreError>> {
        self.iter().map(move |(key, value)| row_of(kind, key, value))
    }
}

fn row_of(kind: &str, key: impl Display, value: &impl Serialize) -> Result<Row, StoreError> {
    Ok(Row { kind: kind.into(), key: key.to_string(), document: Some(to_json(value)?) })
}

/// One record that could not be read back, as with a NaN, would lock the athlete out of all the others.
fn readable<V: Serialize + DeserializeOwned>(value: &V) -> Result<String, StoreError> {
    let document = to_json(value)?;
    serde_json::from_str::<V>(&document).map_err(corrupt)?;
    Ok(document)
}
