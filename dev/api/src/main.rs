//! Fails if a public item has gone or changed, unless the changelog's upgrade steps name it.
//!
//! Usage: `api-check OLD.json NEW.json CHANGELOG.md`, where the first two are from rustdoc.

use std::collections::HashSet;

use anyhow::{Context, Result, bail, ensure};
use public_api::tokens::Token;
use public_api::{Builder, PublicApi, PublicItem};

fn read(json: &str) -> Result<PublicApi> {
    Builder::from_rustdoc_json(json).omit_blanket_impls(true).build().with_context(|| format!("cannot read {json}"))
}

/// The item as text, without the modules in its types' paths, since moving a type between private
/// modules breaks nobody.
fn text_of(item: &PublicItem) -> String {
    let mut kept: Vec<&Token> = Vec::new();
    for token in item.tokens() {
        if let (Token::Type(_), [.., Token::Identifier(_), Token::Symbol(colons)]) = (token, &kept[..])
            && colons == "::"
        {
            while matches!(&kept[..], [.., Token::Identifier(_), Token::Symbol(colons)] if colons == "::") {
                kept.truncate(kept.len() - 2);
            }
        }
        kept.push(token);
    }
    // Nor does the form of private fields.
    kept.into_iter().map(Token::text).collect::<String>().replace("(_)", "")
}

/// `Type::member`, or the item's own name, as an upgrade step must give it.
fn name_of(text: &str) -> &str {
    let subject = text.rsplit_once(" for ").map_or(text, |(_, subject)| subject);
    let words = subject.split(|c: char| !c.is_alphanumeric() && !"_:".contains(c));
    let keywords = ["", "pub", "fn", "const", "unsafe", "impl", "struct", "enum", "trait", "type", "mod", "macro"];
    words.map(|word| word.trim_end_matches(':')).find(|word| !keywords.contains(word)).unwrap_or(text)
}

fn main() -> Result<()> {
    let [_, old, new, changelog] = &std::env::args().collect::<Vec<_>>()[..] else {
        bail!("usage: api-check OLD.json NEW.json CHANGELOG.md");
    };
    let (old, new): (_, HashSet<_>) = (read(old)?, read(new)?.items().map(text_of).collect());
    let changelog = std::fs::read_to_string(changelog)?;
    let (_, steps) = changelog.split_once("\n### Upgrading").context("the changelog has no heading Upgrading")?;
    let steps = steps.split("\n#").next().unwrap_or(steps);

    let is_unexplained = |text: &String| !new.contains(text) && !steps.contains(&format!("`{}`", name_of(text)));
    let broken: Vec<_> = old.items().map(text_of).filter(is_unexplained).collect();
    for text in &broken {
        eprintln!("`{}` has gone or changed, with no upgrade step. It was: {text}", name_of(text));
    }
    ensure!(broken.is_empty(), "the public API breaks without a word in CHANGELOG.md");
    println!("All {} released items are there, or have an upgrade step.", old.items().count());
    Ok(())
}
