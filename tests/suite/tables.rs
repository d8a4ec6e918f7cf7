//! CSV and Parquet. `tests/python/check_sources.py` has them as pandas and pyarrow write them.

use mnist_overlay::{Digits, Reading, Split};

use crate::common::files::*;
use crate::common::*;
use crate::forms::assert_digits;

/// Twelve digits with empty corners.
fn pixels() -> Vec<u8> {
    digit_pixels(12)
        .iter()
        .enumerate()
        .map(|(at, &value)| if at % 784 % 783 == 0 { 0 } else { value })
        .collect()
}

fn expected() -> Digits {
    Digits::from_bytes(pixels(), 28, labels(12)).unwrap()
}

/// `row` gets each label, and the pixels between commas.
fn csv(row: impl Fn(u32, String) -> String) -> String {
    let cells = |digit: &[u8]| digit.iter().map(u8::to_string).collect::<Vec<_>>().join(",");
    labels(12)
        .into_iter()
        .zip(pixels().chunks(784))
        .map(|(label, digit)| row(label, cells(digit)) + "\n")
        .collect()
}

fn open(bytes: impl AsRef<[u8]>) -> mnist_overlay::Result<Digits> {
    Digits::open(folder(&[("mnist_test.csv", bytes.as_ref())]), Split::Test)
}

#[test]
fn csv_opens_however_it_was_saved() {
    let first = csv(|label, pixels| format!("{label},{pixels}"));
    let names: String = (0..784).map(|at| format!(",pixel{at}")).collect();
    let headed = format!("Label{names}\n{first}");
    for text in [
        csv(|label, pixels| format!("{pixels},{label}")),
        format!("{names},label\n{}", csv(|label, pixels| format!("5,{pixels},{label}"))),
        format!("\u{feff}sep=;\r\nDigits;;\r\n{};;;\r\n", headed.replace(',', ";").replace('\n', ";\r\n")),
        headed.replace('\n', ",a note\n"),
        headed.lines().map(|line| line.rsplit(',').collect::<Vec<_>>().join(",") + "\n").collect(),
        first.replace(',', ".0, "),
        first.replace('\n', "\r"),
        first,
    ] {
        assert_digits(open(&text), expected());
        assert_digits(open(gzip(text.as_bytes())), expected());
    }
    let wide: Vec<_> = format!("\u{feff}{headed}").encode_utf16().flat_map(u16::to_le_bytes).collect();
    assert_digits(open(wide), expected());
}

#[test]
fn the_label_column_is_never_guessed() {
    // Only the last rows show that neither end is all zero.
    let text = csv(|label, pixels| format!("{label},{}{}", &pixels[..pixels.len() - 1], label / 9));
    assert_refused(open(&text), &["mnist_test.csv", "label_column"]);
    assert_refused(open(csv(|_, pixels| format!("0,{pixels}"))), &["label_column"]);
    let (root, first) = (folder(&[("any", text.as_bytes())]), Reading::default().label_column("first"));
    assert_eq!(
        Digits::from_paths_with([root.path().join("any")], None, None, &first).unwrap().label(9),
        Some(9)
    );
    assert_refused(open(csv(|_, pixels| pixels)), &["no labels"]);
}

#[test]
fn row_numbers_are_no_labels() {
    let beginning_with =
        |values: &[u32]| values.iter().map(|it| format!("{it}{}\n", ",0".repeat(784))).collect::<String>();
    let names: String = (0..784).map(|at| format!(",pixel{at}")).collect();
    for numbers in [&Vec::from_iter(0..11)[..], &[0, 1, 2], &[1, 2], &[1], &[2, 0, 1], &[310, 7, 52]] {
        let rows = beginning_with(numbers);
        assert_refused(open(&rows), &["number the rows", "label_column"]);
        assert_refused(open(format!("row{names}\n{rows}")), &["number the rows"]);
        assert_eq!(open(format!("label{names}\n{rows}")).unwrap().label(0), Some(numbers[0]));
    }
    for labels in [&[7][..], &[7, 2, 1], &[1, 0, 1], &[46, 3, 46]] {
        assert_eq!(open(beginning_with(labels)).unwrap().label(0), Some(labels[0]));
    }
}

#[test]
fn copies_of_a_table_are_never_joined_as_shards() {
    let text = csv(|label, pixels| format!("{label},{pixels}"));
    let open = |names: [&str; 2]| Digits::open(folder(&names.map(|it| (it, text.as_bytes()))), Split::Test);
    for names in [["test.csv", "test.tsv"], ["test.csv", "test_data.csv"], ["a_test.csv", "test/a_test.csv"]]
    {
        assert_refused(open(names), &[names[0], names[1], "name the one"]);
    }
    // A packed file beside what it was unpacked to is the same file.
    for unpacked in ["test.csv", "test.csv/test.csv"] {
        assert_digits(open(["test.csv.gz", unpacked]), expected());
    }
    assert_eq!(open(["test_00.csv", "test_01.csv"]).unwrap().len(), 24);
}

#[test]
fn a_table_that_is_read_in_pieces_keeps_its_order_and_its_rows_numbers() {
    let text = format!("A title\n{}", csv(|label, pixels| format!("{label},{pixels}")).repeat(100));
    let all = Digits::from_bytes(pixels().repeat(100), 28, labels(12).repeat(100)).unwrap();
    assert_digits(open(&text), all);
    assert_refused(open(&text[..text.len() - 99]), &["row 1201"]);
}

#[test]
fn a_bad_row_is_named() {
    let text = csv(|label, pixels| format!("{label},{pixels}"));
    assert_refused(open(&text[..text.len() - 99]), &["row 12", "cut short"]);
    assert_refused(open(text.replace("\n3,0,", "\n3,n/a,")), &["row 4", "\"n/a\"", "column 2"]);
    assert_refused(open(text.replace("\n3,0,", "\n3,256,")), &["row 4", "256"]);
    assert_refused(open(text.replace("\n3,0,", "\n-3,0,")), &["row 4", "label -3"]);
}

#[cfg(not(feature = "images"))]
#[test]
fn without_their_features_pictures_and_parquet_name_them() {
    for (name, bytes, feature) in
        [("test/1/a.png", &b"\x89PNG"[..], "\"images\""), ("test.parquet", b"PAR1", "\"parquet\"")]
    {
        assert_refused(Digits::open(folder(&[(name, bytes)]), Split::Test), &[feature]);
    }
}

#[cfg(feature = "parquet")]
#[test]
fn the_hubs_shards_join_in_order_and_none_may_be_missing() {
    use std::sync::Arc;

    use parquet::data_type::{ByteArrayType, Int64Type};
    use parquet::file::metadata::KeyValue;
    use parquet::file::writer::SerializedFileWriter;

    let shard = |rows: std::ops::Range<usize>| {
        let schema = "message m { required group image { required binary bytes; } required int64 label; }";
        let schema = Arc::new(parquet::schema::parser::parse_message_type(schema).unwrap());
        let mut writer = SerializedFileWriter::new(Vec::new(), schema, Arc::default()).unwrap();
        let about = r#"{"info": {"features": {"label": {"names": ["zero", "one"]}}}}"#;
        writer.append_key_value_metadata(KeyValue::new("huggingface".into(), about.to_owned()));
        for row in rows {
            let file = png(png::ColorType::Grayscale, [28, 28], &pixels()[row * 784..][..784]);
            let mut group = writer.next_row_group().unwrap();
            let mut column = group.next_column().unwrap().unwrap();
            column.typed::<ByteArrayType>().write_batch(&[file.into()], None, None).unwrap();
            column.close().unwrap();
            let mut column = group.next_column().unwrap().unwrap();
            column.typed::<Int64Type>().write_batch(&[row as i64 % 10], None, None).unwrap();
            column.close().unwrap();
            group.close().unwrap();
        }
        writer.into_inner().unwrap()
    };
    let as_stored = Reading::default().dark_on_light(false);
    let open = |files: &[(&str, &[u8])]| {
        Digits::from_paths_with([&folder(files)], None, Some(Split::Test), &as_stored)
    };
    let (first, second) = (shard(0..5), shard(5..12));
    let cached =
        ["0000", "0001"].map(|it| format!("hub/datasets--a--mnist/snapshots/1f/mnist/test/{it}.parquet"));
    let named = ["test-00000-of-00002.parquet", "test-00001-of-00002.parquet"];
    for [one, other] in [named, [&cached[0], &cached[1]]] {
        let digits = open(&[(one, &first), (other, &second)]).unwrap();
        assert_eq!(digits.class_names(), ["zero", "one"]);
        assert_digits(Ok(digits), expected());
    }
    assert_refused(open(&[(named[1], &second)]), &["lacks", "2 shards"]);
    assert_refused(open(&[("test.parquet", &first[..900])]), &["test.parquet", "cut short"]);
}
