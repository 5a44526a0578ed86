use serde::{Deserialize, Serialize};

use crate::{Note, Recipe, Sampling, flame, for_each_study, live};

macro_rules! reports {
    ($($Study:ident($folder:ident), $Short:ident($short:ident);)*) => {
        /// What a run found, in its study's own terms.
        #[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
        pub enum Report {
            $($Study(Box<crate::$short::Report>),)*
        }

        $(impl From<crate::$short::Report> for Report {
            fn from(own: crate::$short::Report) -> Self {
                Self::$Study(Box::new(own))
            }
        })*

        impl Report {
            $(pub fn $folder(&self) -> Option<&crate::$short::Report> {
                if let Self::$Study(report) = self { Some(report) } else { None }
            })*
        }
    };
}

for_each_study!(reports);

/// Evaluates an expression on whichever study's report it is.
#[macro_export]
macro_rules! with_report {
    ({ $whole:expr, $report:ident => $value:expr } $($Study:ident($folder:ident), $Short:ident($short:ident);)*) => {
        match $whole {
            $($crate::Report::$Study($report) => $value,)*
        }
    };
    ($whole:expr, $report:ident => $value:expr) => {
        $crate::for_each_study!($crate::with_report { $whole, $report => $value })
    };
}

/// What shared code may ask of a model. The methods of the same names on [`Report`] describe each.
pub(crate) trait StudyReport {
    fn sampling(&self) -> Option<Sampling> {
        None
    }

    fn live_output(&self) -> Option<live::Output<'_>> {
        None
    }

    fn is_provisional(&self) -> bool {
        false
    }

    fn is_ready_made(&self) -> bool {
        false
    }
}

impl Report {
    pub fn recipe(&self) -> &Recipe {
        with_report!(self, report => &report.recipe)
    }

    pub fn notes(&self) -> &[Note] {
        with_report!(self, report => &report.notes)
    }

    pub fn is_simulated(&self) -> bool {
        with_report!(self, report => report.simulated)
    }

    /// Whether it is a quick model, handed out while the run goes on.
    pub fn is_provisional(&self) -> bool {
        with_report!(self, report => report.is_provisional())
    }

    /// Whether it comes with the site, and from no run.
    pub fn is_ready_made(&self) -> bool {
        with_report!(self, report => report.is_ready_made())
    }

    /// How new videos and images must be sampled, if the model reads sampled frames and their MobileNet features.
    pub fn sampling(&self) -> Option<Sampling> {
        with_report!(self, report => report.sampling())
    }

    /// `None` for a model that cannot work from one camera alone.
    pub fn live_output(&self) -> Option<live::Output<'_>> {
        with_report!(self, report => report.live_output())
    }

    /// Empty unless the model classifies frames.
    pub fn frame_classes(&self) -> &[String] {
        if let Some(live::Output::Classes(classes)) = self.live_output() { classes } else { &[] }
    }
}

/// Projects store flame state's two comparisons under names of their own.
macro_rules! findings {
    (FlameState(flame_state), Flame(flame); $($Study:ident($folder:ident), $Short:ident($short:ident);)*) => {
        /// What a run of comparisons found.
        #[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
        #[serde(rename_all = "kebab-case")]
        pub enum Findings {
            Augmentations(flame::Comparison),
            Generators(Vec<flame::GeneratorScore>),
            $($Study(crate::$short::Comparison),)*
        }
    };
}

for_each_study!(findings);
