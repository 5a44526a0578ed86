//! The studies' tests are one program, because each program would compile all four studies again.

mod crowd;
mod emission_risk;
mod flame_state;
mod hot_spot;
mod hot_spot_reference;
mod input_checks;
mod shell;
mod soft_sensor;
mod support;
