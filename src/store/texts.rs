//! Keeps each long text once, however many rows quote it.
//!
//! An answer is in its turn's report, in every handoff that carries it, and in the state while those are open. In a
//! stored row each long string is replaced by a reference. The texts belong to a run, or to a project for what happens
//! outside runs, and go with it, so that nothing has to count references.

use std::ops::RangeInclusive;

use redb::{ReadTransaction, ReadableTable, Table, TableDefinition, WriteTransaction};
use serde::Serialize;
use serde::de::DeserializeOwned;
use serde_json::Value;

use super::erase::rewrite;
use super::{Fault, Json, Result};
use crate::base::text::sha256;

pub(super) type Key = (&'static str, &'static str, u32);

/// By owner, hash and the number of the piece.
pub(super) const TEXTS: TableDefinition<Key, Json> = TableDefinition::new("texts");

/// A shorter string stays in its row, since a reference and a key would take about as much room.
const LONG: usize = 200;

/// With its key, a piece fills one page. redb would round a larger value up to the next power of two.
const PIECE: usize = 3950;

/// How a reference begins. A real string that begins so is stored as a text too, so the two cannot be confused.
const MARK: char = '\0';

/// [`MARK`] at the start of a string, as JSON spells it.
const MARK_IN_JSON: &str = "\"\\u0000";

pub(super) fn create_tables(txn: &WriteTransaction) -> Result<()> {
    txn.open_table(TEXTS)?;
    Ok(())
}

pub(super) fn rewrite_texts(txn: &WriteTransaction) -> Result<()> {
    rewrite(txn, TEXTS)
}

pub(super) struct Texts<T>(T);

pub(super) fn to_read(txn: &ReadTransaction) -> Result<Texts<impl ReadableTable<Key, Json> + use<>>> {
    Ok(Texts(txn.open_table(TEXTS)?))
}

pub(super) fn to_write(txn: &WriteTransaction) -> Result<Texts<Table<'_, Key, Json>>> {
    Ok(Texts(txn.open_table(TEXTS)?))
}

impl Texts<Table<'_, Key, Json>> {
    /// The row for a value. Its long texts are stored under `owner`, unless they already are.
    pub(super) fn encode(&mut self, owner: &str, value: &impl Serialize) -> Result<Vec<u8>> {
        self.without_texts(owner, serde_json::to_value(value)?)
    }

    fn without_texts(&mut self, owner: &str, mut json: Value) -> Result<Vec<u8>> {
        visit_strings(&mut json, &mut |text| {
            if text.len() >= LONG || text.starts_with(MARK) {
                *text = self.keep(owner, text)?;
            }
            Ok(())
        })?;
        Ok(serde_json::to_vec(&json)?)
    }

    /// Stores a text, and gives the reference to it.
    fn keep(&mut self, owner: &str, text: &str) -> Result<String> {
        let hash = &sha256(text)[..32];
        if self.0.get((owner, hash, 0))?.is_none() {
            for (number, piece) in (0..).zip(text.as_bytes().chunks(PIECE)) {
                self.0.insert((owner, hash, number), piece)?;
            }
        }
        Ok(format!("{MARK}{hash}{owner}"))
    }

    /// For a text to which no row refers any more.
    pub(super) fn delete(&mut self, reference: &str) -> Result<()> {
        Ok(self.0.retain_in(pieces(reference)?, |_, _| false)?)
    }

    pub(super) fn delete_all_of(&mut self, owner: &str) -> Result<()> {
        // Hashes are hexadecimal, so "g" sorts after all of them.
        Ok(self.0.retain_in((owner, "", 0)..(owner, "g", 0), |_, _| false)?)
    }
}

impl<T: ReadableTable<Key, Json>> Texts<T> {
    pub(super) fn decode<V: DeserializeOwned>(&self, row: &[u8]) -> Result<V> {
        // Every stored type is read from bytes alone: each further kind of input would compile all their readers again.
        if !has_references(row)? {
            return Ok(serde_json::from_slice(row)?);
        }
        Ok(serde_json::from_slice(&self.with_texts(row)?)?)
    }

    /// The row with each reference replaced by its text.
    fn with_texts(&self, row: &[u8]) -> Result<Vec<u8>> {
        let mut json: Value = serde_json::from_slice(row)?;
        visit_strings(&mut json, &mut |text| {
            if let Some(reference) = text.strip_prefix(MARK) {
                *text = self.text(reference)?;
            }
            Ok(())
        })?;
        Ok(serde_json::to_vec(&json)?)
    }

    fn text(&self, reference: &str) -> Result<String> {
        let mut bytes = Vec::new();
        for row in self.0.range(pieces(reference)?)? {
            bytes.extend_from_slice(row?.1.value());
        }
        if bytes.is_empty() {
            return Err(damaged("a text is missing"));
        }
        String::from_utf8(bytes).map_err(damaged)
    }
}

fn has_references(row: &[u8]) -> Result<bool> {
    Ok(std::str::from_utf8(row).map_err(damaged)?.contains(MARK_IN_JSON))
}

/// The references in a stored row.
pub(super) fn references(row: &[u8]) -> Result<Vec<String>> {
    let mut references = Vec::new();
    if !has_references(row)? {
        return Ok(references);
    }
    visit_strings(&mut serde_json::from_slice(row)?, &mut |text| {
        references.extend(text.strip_prefix(MARK).map(str::to_owned));
        Ok(())
    })?;
    Ok(references)
}

/// The keys of the pieces of a text.
fn pieces(reference: &str) -> Result<RangeInclusive<(&str, &str, u32)>> {
    let (hash, owner) = reference.split_at_checked(32).ok_or_else(|| damaged("a reference is cut off"))?;
    Ok((owner, hash, 0)..=(owner, hash, u32::MAX))
}

fn damaged(cause: impl ToString) -> Fault {
    Fault::Storage(cause.to_string().into())
}

fn visit_strings(json: &mut Value, visit: &mut impl FnMut(&mut String) -> Result<()>) -> Result<()> {
    match json {
        Value::String(text) => visit(text),
        Value::Array(items) => items.iter_mut().try_for_each(|item| visit_strings(item, visit)),
        Value::Object(fields) => fields.values_mut().try_for_each(|field| visit_strings(field, visit)),
        _ => Ok(()),
    }
}
