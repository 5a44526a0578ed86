//! Public plant data, read as it is. The counts and means are those that pandas finds, without values past 1e20.
//! `cargo xtask test` runs these tests if `EMBERLENS_DATA` names the data's folder, and otherwise lists them as ignored.

use std::fs::File;
use std::path::PathBuf;

use emberlens_protocol::{Reading, RowOrder, StretchKind, Survey, TableNote, TableSettings, TableSummary, Unfit};
use emberlens_tables::{Table, read};

use crate::fixtures::chosen;

fn open(path: &str) -> (Table, TableSummary) {
    let folder = PathBuf::from(std::env::var_os("EMBERLENS_DATA").expect("EMBERLENS_DATA is set"));
    read(path, File::open(folder.join(path)).unwrap(), &Reading::default()).unwrap()
}

fn survey(paths: &[impl AsRef<str>], target: Option<&str>) -> Survey {
    let tables = paths.iter().map(|path| open(path.as_ref()).0).collect();
    chosen(tables, target, &TableSettings::default()).unwrap().survey
}

#[test]
#[ignore = "needs EMBERLENS_DATA"]
fn every_file_agrees_with_pandas() {
    let furnace = |day| format!("plant-tables/furnace-nox/ocr_results_2025-09-{day}.csv");
    let files = [
        ("uci/iris.csv", (150, 5), "1", 0, 5.843333333333334),
        ("uci/wine.csv", (178, 14), "1", 0, 13.00061797752809),
        ("uci/ecoli.csv", (336, 8), "1", 0, 0.5000595238095238),
        ("uci/steel-plates.csv", (1941, 28), "Y_Minimum", 0, 1650684.868109222),
        ("gas-turbine/gt_2011.csv", (7411, 11), "NOX", 0, 67.57539198488733),
        ("plant-tables/coal-plant.csv", (1846, 100), "1LDC-GROSS-MW", 0, 147.03490937811486),
        ("plant-tables/debutanizer.txt", (2394, 8), "y", 0, 0.26778780490885545),
        ("plant-tables/boiler-quoted.csv", (1429, 19), "ergcg_br_ca_cog_fg_fl", 0, 6587.560531840448),
        ("plant-tables/historian-export.csv", (108_326, 4), "EL_Solar_BusBarn_KWH_Dtot", 104_915, 228.24472358034632),
        ("plant-tables/wrong-dimension.xlsx", (23_410, 2), "predict", 0, 57.85243525139893),
        (&furnace(15), (3658, 57), "43", 0, 47.74305631492619),
        (&furnace(16), (7131, 57), "43", 0, 49.014037301921185),
        (&furnace(17), (7159, 57), "43", 83, 39.72604578858112),
        (&furnace(18), (3101, 57), "43", 1, 48.70725806451614),
    ];
    for (path, size, name, missing, mean) in files {
        let (table, summary) = open(path);
        let column = &summary.columns[table.find(name).unwrap()];
        assert_eq!(((summary.rows, summary.columns.len()), column.missing), (size, missing), "{path}");
        assert!((column.mean.unwrap() / mean - 1.0).abs() < 1e-12, "{path}");
    }
}

#[test]
#[ignore = "needs EMBERLENS_DATA"]
fn benchmarks_keep_every_row_and_input() {
    let files = [
        ("uci/iris.csv", "5", RowOrder::Unordered),
        ("uci/wine.csv", "14", RowOrder::Unordered),
        ("uci/ecoli.csv", "8", RowOrder::Unordered),
        ("uci/steel-plates.csv", "fault", RowOrder::Unordered),
        ("plant-tables/debutanizer.txt", "y", RowOrder::InTimeOrder),
        ("gas-turbine/gt_2012.csv", "NOX", RowOrder::InTimeOrder),
    ];
    for (path, target, order) in files {
        let survey = survey(&[path], None);
        assert_eq!((survey.target.as_str(), survey.order, survey.usable_rows), (target, order, survey.rows), "{path}");
        assert_eq!(survey.left_out, [], "{path}");
    }
}

#[test]
#[ignore = "needs EMBERLENS_DATA"]
fn the_turbine_has_one_frozen_stretch() {
    let years = [2014, 2011, 2015, 2012, 2013].map(|year| format!("gas-turbine/gt_{year}.csv"));
    let nox = survey(&years, None);
    // NOX is 60.38 for 102 hours of 2011.
    let found: Vec<_> = nox.stretches.iter().map(|stretch| (stretch.kind, stretch.start, stretch.end)).collect();
    assert_eq!((nox.rows, found), (36_733, vec![(StretchKind::Frozen, 1336, 1438)]));
    assert_eq!(survey(&years, Some("CO")).stretches, []);
}

#[test]
#[ignore = "needs EMBERLENS_DATA"]
fn the_furnace_loses_its_second_analyser_and_its_calibration() {
    let days = [15, 16, 17, 18].map(|day| format!("plant-tables/furnace-nox/ocr_results_2025-09-{day}.csv"));
    let survey = survey(&days, Some("43"));
    assert_eq!((survey.rows, survey.order), (21_049, RowOrder::Timed));
    assert!(survey.left_out.contains(&("40".into(), Unfit::SecondAnalyser)));
    // On the 17th the stack analyser draws air from 09:09 to 14:32.
    let left_out: u32 = survey.stretches.iter().map(|stretch| stretch.end - stretch.start).sum();
    assert!(
        (1550..1650).contains(&left_out)
            && survey.stretches.iter().all(|stretch| stretch.kind == StretchKind::Calibration)
    );
}

#[test]
#[ignore = "needs EMBERLENS_DATA"]
fn real_logs_have_no_fault_codes_totalisers_or_held_tags() {
    let files =
        ["blast-furnace-jul-sep.csv", "boiler-quoted.csv", "coal-plant.csv", "furnace-nox/ocr_results_2025-09-18.csv"];
    for file in files {
        let (table, summary) = open(&format!("plant-tables/{file}"));
        assert_eq!(summary.notes, [], "{file}");
        let tags = table.columns.iter().filter(|column| column.numbers().is_some());
        for survey in tags
            .flat_map(|tag| chosen(vec![table.clone()], Some(&tag.name), &TableSettings::default()))
            .map(|selection| selection.survey)
        {
            assert!(
                !survey.notes.iter().any(|note| matches!(note, TableNote::HeldTarget { .. })),
                "{file} {}",
                survey.target
            );
            assert!(survey.left_out.iter().all(|(_, reason)| *reason != Unfit::Totaliser), "{file}");
        }
    }
}
