//! The registry of studies. Every crate builds its lists of studies from it, so a new study is one more line here.

/// Calls a macro with any tokens given in braces, and then a line for each study, in the order in which the page offers
/// them.
///
/// A line has the study's name, with its module in `studies`, `worker`, `client` and `app`. Then comes its short name in
/// messages, with its module in this crate, which is also the key of its settings in a recipe.
#[macro_export]
macro_rules! for_each_study {
    ($($callback:ident)::+ $({ $($given:tt)* })?) => {
        $($callback)::+! {
            $({ $($given)* })?
            FlameState(flame_state), Flame(flame);
            HotSpot(hot_spot), Spot(spot);
            EmissionRisk(emission_risk), Risk(risk);
            SoftSensor(soft_sensor), Sensor(sensor);
        }
    };
}

/// Adds a variant for each study to an enum. It holds that study's type of the same name, such as `spot::Event`.
macro_rules! with_study_variants {
    (
        { $(#[$attribute:meta])* pub enum $name:ident { $($shared:tt)* } }
        $($Study:ident($folder:ident), $Short:ident($short:ident);)*
    ) => {
        $(#[$attribute])*
        pub enum $name {
            $($shared)*
            $($Short($crate::$short::$name),)*
        }

        $(impl From<$crate::$short::$name> for $name {
            fn from(own: $crate::$short::$name) -> Self {
                Self::$Short(own)
            }
        })*
    };
}

pub(crate) use with_study_variants;
