//! The units that plants use. Historians do not keep the case of a prefix, so `mw` is a megawatt and `mpa` a megapascal.

use super::Unit;

/// Powers of mass, length, time, temperature and current; then of the basis of a gas volume, and of a gauge pressure.
/// The last two keep apart units that only the plant's conditions could convert.
pub type Dimension = [i8; 7];
pub const BASIS: usize = 5;

const RATIO: Dimension = [0; 7];
pub const MASS: Dimension = [1, 0, 0, 0, 0, 0, 0];
const LENGTH: Dimension = [0, 1, 0, 0, 0, 0, 0];
pub const TIME: Dimension = [0, 0, 1, 0, 0, 0, 0];
pub const TEMPERATURE: Dimension = [0, 0, 0, 1, 0, 0, 0];
const CURRENT: Dimension = [0, 0, 0, 0, 1, 0, 0];
const FREQUENCY: Dimension = [0, 0, -1, 0, 0, 0, 0];
pub const VOLUME: Dimension = [0, 3, 0, 0, 0, 0, 0];
pub const NORMAL_VOLUME: Dimension = [0, 3, 0, 0, 0, 1, 0];
pub const STANDARD_VOLUME: Dimension = [0, 3, 0, 0, 0, 2, 0];
const PRESSURE: Dimension = [1, -1, -2, 0, 0, 0, 0];
const GAUGE_PRESSURE: Dimension = [1, -1, -2, 0, 0, 0, 1];
pub const ENERGY: Dimension = [1, 2, -2, 0, 0, 0, 0];
const POWER: Dimension = [1, 2, -3, 0, 0, 0, 0];
const VOLTAGE: Dimension = [1, 2, -3, 0, -1, 0, 0];

const POUND: f64 = 0.453_592_37;
const PSI: f64 = 6_894.757_293_168;
const BTU: f64 = 1_055.055_852_62;

pub const ABBREVIATIONS: [(&str, &str); 9] = [
    ("tph", "t/h"),
    ("tpd", "t/d"),
    ("kpph", "klb/h"),
    ("pph", "lb/h"),
    ("gpm", "gal/min"),
    ("lpm", "l/min"),
    ("cfm", "ft3/min"),
    ("1/min", "rpm"),
    ("kg/cm2", "kgf"),
];

/// Spellings, the degrees from absolute zero to the scale's zero, and the kelvins in a degree.
const TEMPERATURES: [(&str, f64, f64); 3] = [
    ("°c c degc deg.c degreec degreesc oc celsius °celsius gradc grdc 摄氏度", 273.15, 1.0),
    ("°f f degf deg.f degreef degreesf fahrenheit °fahrenheit gradf 华氏度", 459.67, 5.0 / 9.0),
    ("k °k degk kelvin 开尔文", 0.0, 1.0),
];

#[rustfmt::skip]
const SYMBOLS: &[(Dimension, &[(&str, f64)])] = &[
    (RATIO, &[("% pct percent prozent %v 百分比", 1e-2), ("‰", 1e-3), ("ppm ppmv vppm", 1e-6), ("ppb ppbv", 1e-9)]),
    (MASS, &[
        ("t tonne tonnes tonnen 吨", 1e3), ("kg 千克 公斤", 1.0), ("g 克", 1e-3), ("mg 毫克", 1e-6), ("μg ug 微克", 1e-9),
        ("ng 纳克", 1e-12), ("pg 皮克", 1e-15), ("lb lbs lbm", POUND), ("klb klbs", 1e3 * POUND),
    ]),
    (LENGTH, &[("m 米", 1.0), ("cm 厘米", 1e-2), ("mm 毫米", 1e-3), ("μm um", 1e-6), ("km", 1e3), ("ft", 0.3048), ("inch", 0.0254)]),
    (TIME, &[
        ("s sec sek seconds 秒", 1.0), ("min minutes minuten 分 分钟", 60.0), ("h hr hrs hour hours std stunden 时 小时", 3600.0),
        ("d day days tag 天 日", 86_400.0),
    ]),
    (CURRENT, &[("a amps", 1.0), ("ma", 1e-3), ("ka", 1e3)]),
    (VOLTAGE, &[("v volts", 1.0), ("mv", 1e-3), ("kv", 1e3)]),
    (FREQUENCY, &[("hz", 1.0), ("rpm", 1.0 / 60.0)]),
    (VOLUME, &[("m3 cbm 立方米", 1.0), ("l 升", 1e-3), ("ml", 1e-6), ("ft3", 0.028_316_846_592), ("gal", 0.003_785_411_784)]),
    (NORMAL_VOLUME, &[("nm3 m3n m3i.n 标准立方米 标立方米 标方", 1.0), ("knm3", 1e3), ("万nm3", 1e4)]),
    (STANDARD_VOLUME, &[("sm3", 1.0), ("ksm3", 1e3)]),
    (PRESSURE, &[
        ("pa 帕", 1.0), ("hpa mbar", 1e2), ("kpa kpaa 千帕", 1e3), ("mpa mpaa 兆帕", 1e6), ("bar bara", 1e5), ("psi psia", PSI),
        ("atm", 101_325.0), ("kgf", 98_066.5), ("mmh2o mmwc mmws", 9.806_65), ("inh2o inwc", 249.088_91),
        ("mmhg torr", 133.322_387), ("inhg", 3_386.389),
    ]),
    (GAUGE_PRESSURE, &[("barg barü", 1e5), ("mbarg", 1e2), ("kpag", 1e3), ("mpag", 1e6), ("psig", PSI)]),
    (ENERGY, &[
        ("j", 1.0), ("kj 千焦", 1e3), ("mj", 1e6), ("gj 吉焦", 1e9), ("wh", 3.6e3), ("kwh 千瓦时", 3.6e6), ("mwh 兆瓦时", 3.6e9),
        ("gwh", 3.6e12), ("kcal", 4_186.8), ("gcal", 4.1868e9), ("btu", BTU), ("mmbtu", 1e6 * BTU),
    ]),
    (POWER, &[("w 瓦", 1.0), ("kw 千瓦", 1e3), ("mw 兆瓦", 1e6), ("万千瓦", 1e7), ("gw", 1e9)]),
];

pub fn find(symbol: &str) -> Option<Unit> {
    let is_among = |spellings: &str| spellings.split(' ').any(|spelling| spelling == symbol);
    let temperature = TEMPERATURES.iter().find(|(spellings, ..)| is_among(spellings));
    temperature.map(|&(_, zero, factor)| Unit { factor, zero, dimension: TEMPERATURE }).or_else(|| {
        SYMBOLS.iter().find_map(|&(dimension, units)| {
            let &(_, factor) = units.iter().find(|(spellings, _)| is_among(spellings))?;
            Some(Unit { factor, zero: 0.0, dimension })
        })
    })
}
