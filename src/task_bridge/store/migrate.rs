//! From format 1, which had no checksums, to format 2.

use redb::{ReadableTable, TableDefinition};

use super::{FORMAT, JOBS, NOTES, NUMBERS, Result, TASKS, Writer, summed};

const OLD_NOTES: TableDefinition<(), &str> = TableDefinition::new("old notes");
const OLD_JOBS: TableDefinition<&str, &str> = TableDefinition::new("old jobs");
const OLD_TASKS: TableDefinition<(&str, i64, &str), (u8, &str, &str)> = TableDefinition::new("old tasks");

/// The tables keep their names and change their types. That stops a process of format 1 which is still running, though
/// it looks at the format's number only as it starts.
pub(super) fn add_checksums(book: &mut Writer) -> Result<()> {
    let txn = &book.txn;
    txn.rename_table(NOTES, OLD_NOTES)?;
    txn.rename_table(JOBS, OLD_JOBS)?;
    txn.rename_table(TASKS, OLD_TASKS)?;
    {
        let mut notes = txn.open_table(NOTES)?;
        for row in txn.open_table(OLD_NOTES)?.iter()? {
            notes.insert((), summed(row?.1.value()))?;
        }
        let mut jobs = txn.open_table(JOBS)?;
        for row in txn.open_table(OLD_JOBS)?.iter()? {
            let (id, json) = row?;
            jobs.insert(id.value(), summed(json.value()))?;
        }
        let mut tasks = txn.open_table(TASKS)?;
        for row in txn.open_table(OLD_TASKS)?.iter()? {
            let (key, value) = row?;
            let (state, agent, json) = value.value();
            tasks.insert(key.value(), (state, agent, summed(json)))?;
        }
    }
    txn.delete_table(OLD_NOTES)?;
    txn.delete_table(OLD_JOBS)?;
    txn.delete_table(OLD_TASKS)?;
    txn.open_table(NUMBERS)?.insert("format", FORMAT)?;
    book.changed = true;
    Ok(())
}
