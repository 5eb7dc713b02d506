//! Dotted version numbers, as DOCA and its firmware write them.

/// Each run of digits and dots in `text` that has at least two numbers.
pub fn all_in(text: &str) -> impl Iterator<Item = &str> {
    let runs = text.split(|c: char| !c.is_ascii_digit() && c != '.');
    runs.map(|run| run.trim_matches('.'))
        .filter(|run| run.contains('.') && !run.contains(".."))
}

/// The numbers as they are written: `32.43.1000` has three.
pub fn numbers(version: &str) -> Option<Vec<u32>> {
    version.split('.').map(|part| part.parse().ok()).collect()
}

/// DOCA's long form holds two numbers in its third: `3.2.1025` is release 3.2.1, build 25.
pub fn release_and_build(version: &str) -> Option<Vec<u32>> {
    let mut numbers = numbers(version)?;
    if version.split('.').nth(2).is_some_and(|it| it.len() >= 3) {
        let both = numbers[2];
        numbers.splice(2..3, [both / 1000, both % 1000]);
    }
    Some(numbers)
}

#[cfg(test)]
mod tests {
    use rstest::rstest;

    use super::*;

    #[rstest]
    #[case("3.2.1025", Some(vec![3, 2, 1, 25]))]
    #[case("3.2.1", Some(vec![3, 2, 1]))]
    #[case("3", Some(vec![3]))]
    #[case("3..1", None)]
    #[case("3.x", None)]
    fn the_update_is_split_from_the_build(#[case] text: &str, #[case] parts: Option<Vec<u32>>) {
        assert_eq!(release_and_build(text), parts);
    }

    #[test]
    fn versions_are_found_among_other_words() {
        let found = all_in("bf-bundle-2.9.1-30_24.11 of 7 (1..2), or 3.0.");
        assert_eq!(Vec::from_iter(found), ["2.9.1", "24.11", "3.0"]);
    }
}
