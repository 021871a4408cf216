//! Numbers in text formats.

use spotter_model::text::excerpt;

/// A number from 0 up, with a decimal point or comma.
pub fn parse(text: &str) -> Result<f64, String> {
    let text = text.trim();
    // A distance or a sprint could be grouped in thousands. Shares below 1 and long numbers could not.
    if let [b'1'..=b'9', b',', b'0'..=b'9', b'0'..=b'9', b'0'..=b'9'] = text.as_bytes() {
        let (decimal, thousands) = (text.replace(',', "."), text.replace(',', ""));
        return Err(format!("{text} could mean {decimal} or {thousands}; write one of those"));
    }
    parse_small(text)
}

/// As [`parse`], for a quantity that is never in the thousands.
pub fn parse_small(text: &str) -> Result<f64, String> {
    match text.trim().replace(',', ".").parse::<f64>() {
        Ok(number) if (0.0..1e9).contains(&number) => Ok(number.abs()),
        _ => Err(format!("{:?} is not a number from 0 up", excerpt(text))),
    }
}

/// To two decimals, which is finer than any machine steps and drops the noise of single precision.
pub fn tidy(value: f64) -> f64 {
    (value * 100.0).round() / 100.0 + 0.0
}

/// With at most `decimals` decimals and no trailing zeros.
pub fn show(value: f64, decimals: i32) -> String {
    let scale = 10f64.powi(decimals);
    ((value * scale).round() / scale + 0.0).to_string()
}
