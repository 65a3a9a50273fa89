//! Sizes, ranges, names and hexadecimal, as they are typed.

#![no_main]

use std::fmt::{Debug, Display};
use std::str::FromStr;

use shoal::legacy::{Cipher, Digest, Padding, parse_hex};

libfuzzer_sys::fuzz_target!(|text: &str| {
    if let Ok(size) = shoal_cli::parse_size(text) {
        assert_eq!(
            shoal_cli::parse_size(&format!(" {} ", text.to_ascii_uppercase())).unwrap(),
            size
        );
    }
    if let Ok(range) = shoal_cli::parse_range(text) {
        let plainly = format!("{}:{}", range.start, range.end - range.start);
        assert_eq!(shoal_cli::parse_range(&plainly), Ok(range));
    }
    if let Ok(bytes) = parse_hex("the key", text) {
        let digits: String = bytes.iter().map(|byte| format!("{byte:02x}")).collect();
        let typed: String = text.chars().filter(char::is_ascii_hexdigit).collect();
        assert!(typed.to_ascii_lowercase().ends_with(&digits) && typed.len() <= digits.len() + 1);
    }
    check_name::<Cipher>(text);
    check_name::<Digest>(text);
    check_name::<Padding>(text);
    shoal::holds_secret_key(text);
    assert!(!shoal_cli::as_text(text).contains(char::is_control));
});

fn check_name<T: FromStr + Display + Debug + PartialEq>(text: &str) {
    if let Ok(value) = text.parse::<T>() {
        assert_eq!(value.to_string().parse().ok(), Some(value));
    }
}
