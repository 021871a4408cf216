//! What the four kinds of machine data share: a flag word, then the flagged fields in bit order.
//!
//! Each kind lists its fields once, as [`Slot`]s. Decoding, encoding and describing all walk that list.

use crate::wire::{Number, Reader, S16, U8, U16, Writer, bit};
use crate::{DecodeError, Field, Uuid16};

pub(crate) const SPEED: Number = U16.per(100.0);
pub(crate) const SLOPE: Number = S16.per(10.0).unless(&[0x7fff]);
/// The standard reserves nothing here, but machines send both of these for "unknown".
pub(crate) const ELEVATION: Number = U16.unless(&[0xffff, 0x7fff]);
pub(crate) const MET: Number = U8.per(10.0);

/// Which reading of the standard a packet follows, where its editions differ. Told apart by length.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Dialect {
    #[default]
    Usual,
    /// Treadmill pace takes two bytes (seconds for 500 m) and not one (0.1 km a minute).
    WidePace,
    /// Resistance takes one byte and not two.
    NarrowResistance,
    /// Bike cadence comes with its flag clear, as FTMS 1.0 table 4.10 misprints it (Life Fitness).
    UnflaggedCadence,
}

impl Dialect {
    pub(crate) fn resistance(self) -> Number {
        if self == Self::NarrowResistance { U8 } else { S16 }
    }
}

#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Energy {
    pub total_kcal: Field<f64>,
    pub per_hour_kcal: Field<f64>,
    pub per_minute_kcal: Field<f64>,
}

impl Energy {
    pub(crate) fn slots(&mut self, bit: u32) -> [Slot<'_>; 3] {
        [
            slot(bit, "energy_kcal", U16.unless(&[0xffff]), &mut self.total_kcal),
            slot(bit, "energy_per_hour_kcal", U16.unless(&[0xffff]), &mut self.per_hour_kcal),
            slot(bit, "energy_per_min_kcal", U8.unless(&[0xff]), &mut self.per_minute_kcal),
        ]
    }
}

pub(crate) trait Layout: Copy + Default {
    const CHARACTERISTIC: Uuid16;
    const FLAGS: Number = U16;
    /// Tried in order when the usual layout does not fit the packet's length.
    const DIALECTS: &'static [Dialect];

    /// A packet with no values yet.
    fn blank(dialect: Dialect) -> Self;

    /// In wire order.
    fn slots(&mut self) -> Vec<Slot<'_>>;

    /// The flags as they would be in the usual dialect, or `None` if `dialect` cannot have sent them.
    fn usual_flags(flags: u32, _dialect: Dialect) -> Option<u32> {
        Some(flags)
    }

    /// Whether the standard fields may be followed by exactly `surplus` bytes.
    fn explains(_flags: u32, surplus: usize) -> bool {
        surplus == 0
    }
}

pub(crate) struct Slot<'a> {
    bit: u32,
    pub key: &'static str,
    number: Number,
    pub cell: &'a mut dyn Cell,
}

pub(crate) fn slot<'a>(bit: u32, key: &'static str, number: Number, cell: &'a mut dyn Cell) -> Slot<'a> {
    Slot { bit, key, number, cell }
}

impl Slot<'_> {
    /// Bit 0, "More Data", works the other way round: its fields come when it is clear.
    fn is_flagged(&self, flags: u32) -> bool {
        bit(flags ^ 1, self.bit)
    }
}

/// A field of any unit.
pub(crate) trait Cell {
    fn get(&self) -> Field<f64>;
    fn set(&mut self, field: Field<f64>);
}

impl<T: Copy + From<f64> + Into<f64>> Cell for Field<T> {
    fn get(&self) -> Field<f64> {
        self.map(Into::into)
    }

    fn set(&mut self, field: Field<f64>) {
        *self = field.map(T::from);
    }
}

/// The packet, its flags, and the reader standing after the last standard field.
pub(crate) fn decode<L: Layout>(bytes: &[u8]) -> Result<(L, u32, Reader<'_>), DecodeError> {
    let mut reader = Reader::new(L::CHARACTERISTIC, bytes);
    let sent = reader.word(L::FLAGS, "flags")?;
    let (dialect, flags) = ([Dialect::Usual].iter().chain(L::DIALECTS))
        .filter_map(|dialect| Some((*dialect, L::usual_flags(sent, *dialect)?)))
        .find(|(dialect, flags)| fits::<L>(*dialect, *flags, reader.rest().len()))
        .unwrap_or((Dialect::Usual, sent));
    let mut data = L::blank(dialect);
    for (index, slot) in data.slots().into_iter().filter(|slot| slot.is_flagged(flags)).enumerate() {
        slot.cell.set(reader.field(slot.number));
        if index == 0 && reader.truncated() {
            return Err(reader.too_short(slot.key));
        }
    }
    Ok((data, flags, reader))
}

fn fits<L: Layout>(dialect: Dialect, flags: u32, length: usize) -> bool {
    let needed = L::blank(dialect).slots().iter().filter(|s| s.is_flagged(flags)).map(|s| s.number.width).sum();
    length.checked_sub(needed).is_some_and(|surplus| L::explains(flags, surplus))
}

/// `toggled` flips flag bits that no slot stands for.
pub(crate) fn encode<L: Layout>(mut data: L, toggled: u32) -> Writer {
    let slots = data.slots();
    let sendable = slots.iter().filter(|slot| slot.number.can_carry(slot.cell.get()));
    let flags = sendable.fold(0u32, |flags, slot| flags | 1 << slot.bit) ^ 1;
    let writer = Writer::default().put(L::FLAGS, flags ^ toggled);
    let flagged = slots.iter().filter(|slot| slot.is_flagged(flags));
    flagged.fold(writer, |writer, slot| writer.field(slot.number, slot.cell.get()))
}
