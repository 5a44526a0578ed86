//! Each study's screens. Their modules are private, so shared code cannot reach into one.

mod emission_risk;
mod flame_state;
mod hot_spot;
mod soft_sensor;

use emberlens_protocol::for_each_study;

use crate::screens::Screens;

macro_rules! screens {
    ($($Study:ident($folder:ident), $Short:ident($short:ident);)*) => {
        &[$(&$folder::SCREENS),*]
    };
}

pub const ALL: &[&Screens] = for_each_study!(screens);

#[cfg(test)]
mod tests {
    use emberlens_protocol::StudyId;

    use super::*;

    #[test]
    fn every_study_is_registered_once() {
        for &study in StudyId::ALL {
            assert_eq!(ALL.iter().filter(|screens| screens.study == study).count(), 1, "{study:?}");
        }
    }
}
