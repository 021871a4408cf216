//! What made the file.

use rustyfit::profile::mesgdef::{DeviceInfo, FileId};
use rustyfit::profile::typedef::{GarminProduct, Manufacturer, MesgNum};
use rustyfit::proto::Message;

use super::fields::Fields;
use crate::contents::naming;

#[derive(Default)]
pub struct Device {
    maker: Option<Manufacturer>,
    product: Option<u16>,
    product_name: Option<String>,
}

impl Device {
    /// The first word on each counts. Other devices than number 0 are sensors.
    pub fn take(&mut self, message: &Message) {
        let (maker, product, name) = match message.num {
            MesgNum::FILE_ID => (FileId::MANUFACTURER, FileId::PRODUCT, FileId::PRODUCT_NAME),
            _ if message.byte(DeviceInfo::DEVICE_INDEX) == Some(0) => {
                (DeviceInfo::MANUFACTURER, DeviceInfo::PRODUCT, DeviceInfo::PRODUCT_NAME)
            }
            _ => return,
        };
        self.maker = self.maker.or(message.short(maker).map(Manufacturer));
        self.product = self.product.or(message.short(product));
        self.product_name = self.product_name.take().or_else(|| message.text(name));
    }

    pub fn source(&self) -> Option<String> {
        let word = naming::word(self.maker.filter(|maker| *maker != Manufacturer::DEVELOPMENT)?)?;
        naming::maker(&word).or(Some(word))
    }

    /// Such as `Garmin Forerunner 945`.
    pub fn name(&self) -> Option<String> {
        let garmin = self.product.filter(|_| self.maker == Some(Manufacturer::GARMIN));
        let model = self.product_name.clone().or_else(|| naming::word(GarminProduct(garmin?)).map(|word| spelt(&word)));
        match (self.source().map(|source| capitalised(&source.replace('_', " "))), model) {
            (Some(maker), Some(model)) if !model.to_lowercase().contains(&maker.to_lowercase()) => {
                Some(format!("{maker} {model}"))
            }
            (maker, model) => model.or(maker),
        }
    }

    /// COROS, for one, writes UTC as its local time.
    pub fn knows_its_zone(&self) -> bool {
        matches!(self.maker, Some(Manufacturer::GARMIN | Manufacturer::DEVELOPMENT))
    }

    pub fn is_virtual(&self) -> bool {
        self.maker == Some(Manufacturer::ZWIFT)
    }
}

/// The profile's `fr945` and `edge_1030_plus` as they are on the box, nearly.
fn spelt(product: &str) -> String {
    let (family, model) = product.split_at(product.find(|one: char| one.is_ascii_digit()).unwrap_or(product.len()));
    let family = match family.trim_end_matches('_') {
        "fr" => "Forerunner".into(),
        "fenix" => "fenix".into(),
        other => capitalised(other),
    };
    format!("{family} {model}").replace('_', " ").trim().into()
}

fn capitalised(word: &str) -> String {
    let mut letters = word.chars();
    letters.next().map(|first| first.to_ascii_uppercase()).into_iter().chain(letters).collect()
}
