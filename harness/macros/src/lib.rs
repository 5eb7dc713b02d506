//! The #[case] attribute.
