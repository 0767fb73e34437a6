//! Lazy tables, against plain CPU versions.

use ashsift_support as support;

mod refusals;

#[cfg(feature = "shaderc")]
mod evaluated;

#[cfg(not(feature = "shaderc"))]
#[test]
fn computing_needs_the_shaderc_feature_but_uploading_does_not() {
    support::with_gpu(|gpu| {
        let table = ashsift::Table::from_rows(&[1, 2, 3]);
        let error = (&table + 1).evaluate(gpu).unwrap_err();
        assert!(matches!(error, ashsift::Error::Unsupported { .. }), "{error}");
        assert_eq!(table.evaluate(gpu).unwrap().buffer::<i32>().unwrap().read().unwrap(), [1, 2, 3]);
    });
}
