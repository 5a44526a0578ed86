//! Numbers, times and names as the page words them.

pub use emberlens_client::sentences::numbers::{count, fine_percent, number, percent};
use emberlens_client::tr;
use emberlens_protocol::{Backend, Crop};

pub fn bytes(bytes: f64) -> String {
    match bytes {
        ..1e6 => format!("{:.0} kB", (bytes / 1e3).ceil()),
        ..1e9 => format!("{:.0} MB", bytes / 1e6),
        _ => format!("{:.1} GB", bytes / 1e9),
    }
}

/// Three significant digits, for FID and KID, whose scale depends on the features.
pub fn measure(value: f64) -> String {
    let decimals = (2.0 - value.abs().log10().floor()).clamp(0.0, 4.0);
    format!("{value:.*}", decimals as usize)
}

/// A place in a recording: `0:07.5`, `1:02:03.0`
pub fn clock(seconds: f64) -> String {
    let tenths = (seconds.max(0.0) * 10.0).round() as u64;
    let (hours, minutes, seconds, tenths) = (tenths / 36_000, tenths / 600 % 60, tenths / 10 % 60, tenths % 10);
    match hours {
        0 => format!("{minutes}:{seconds:02}.{tenths}"),
        _ => format!("{hours}:{minutes:02}:{seconds:02}.{tenths}"),
    }
}

/// A table's time, in seconds since 1970, as finely as `step` needs and with as much of its date as `span` does.
pub fn moment(seconds: f64, step: f64, span: f64) -> String {
    const DAY: f64 = 86_400.0;
    let written = js_sys::Date::new(&(1000.0 * seconds).into()).to_json().as_string().unwrap_or_default();
    let start = if step >= DAY || span > 300.0 * DAY {
        0
    } else if span > DAY {
        5
    } else {
        11
    };
    let end = if step >= DAY {
        10
    } else if step >= 60.0 {
        16
    } else {
        19
    };
    written.get(start..end).unwrap_or_default().replace('T', " ")
}

/// A column's name with its unit, unless the name holds that already.
pub fn with_unit(name: &str, unit: Option<&str>) -> String {
    unit.filter(|unit| !name.contains(unit)).map_or(name.into(), |unit| format!("{name} ({unit})"))
}

/// A length of time, as roughly as a person would say it.
pub fn duration(seconds: f64) -> String {
    match seconds {
        ..1.0 => tr!("{} s", (seconds * 100.0).round() / 100.0),
        ..60.0 => tr!("{seconds:.0} s"),
        ..5400.0 => tr!("{:.0} min", seconds / 60.0),
        _ => tr!("{:.1} h", seconds / 3600.0),
    }
}

/// The first of many names, and how many more there are.
pub fn some_of(names: &[String]) -> String {
    const MAX_NAMES: usize = 24;
    let rest = (names.len() > MAX_NAMES).then(|| tr!("…and {} more.", number(names.len() - MAX_NAMES)));
    names.iter().take(MAX_NAMES).cloned().chain(rest).collect::<Vec<_>>().join(", ")
}

/// A path without its folders.
pub fn file_name(path: &str) -> &str {
    path.rsplit('/').next().unwrap_or(path)
}

/// A path before its extension, and the extension with its dot.
pub fn split_extension(path: &str) -> (&str, &str) {
    let name = file_name(path);
    let length = name.rfind('.').filter(|&dot| dot > 0).map_or(0, |dot| name.len() - dot);
    path.split_at(path.len() - length)
}

pub fn region(crop: Crop) -> String {
    if crop == Crop::WHOLE {
        return tr!("Whole picture").into();
    }
    let Crop { x, y, width, height } = crop;
    let [x, y, width, height] = [x, y, width, height].map(percent);
    tr!("{width} wide and {height} high, {x} from the left and {y} from the top")
}

pub fn backend(backend: Backend) -> &'static str {
    match backend {
        Backend::Cpu => tr!("the processor"),
        Backend::Webgpu => tr!("WebGPU"),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn numbers_and_times_read_naturally() {
        assert_eq!([count(1, "class|classes"), count(2, "batch|batches")], ["1 class", "2 batches"]);
        assert_eq!(count(1_234_567, "frame|frames"), "1,234,567 frames");
        assert_eq!([clock(59.97), clock(3723.0)], ["1:00.0", "1:02:03.0"]);
        assert_eq!([measure(102.4), measure(0.01234), measure(0.0)], ["102", "0.0123", "0.0000"]);
    }

    #[test]
    fn an_extension_belongs_to_the_last_part_of_a_path() {
        assert_eq!(split_extension("a.b/c.mp4"), ("a.b/c", ".mp4"));
        assert_eq!(split_extension("a.b/.c"), ("a.b/.c", ""));
    }
}
