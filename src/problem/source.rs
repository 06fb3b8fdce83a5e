//! What can be told of a user's OpenCL C without a compiler.

use std::collections::BTreeSet;

const INCLUDING: [&str; 4] = ["include", "include_next", "import", "embed"];
const TRIGRAPHS: [(&str, &str); 4] = [("??=", "#"), ("??/", "\\"), ("??<", "{"), ("??>", "}")];
const DIGRAPHS: [(&str, &str); 3] = [("%:", "#"), ("<%", "{"), ("%>", "}")];
/// Built-in functions that all work-items must call together, and the beginnings of whole families of them.
const COLLECTIVES: [&str; 3] = ["barrier", "async_work_group_copy", "async_work_group_strided_copy"];
const GROUPS: [&str; 3] = ["work_group_", "sub_group_", "intel_sub_group_"];
const OPERATIONS: [&str; 5] = ["barrier", "all", "any", "broadcast", "ballot"];
const OPERATION_FAMILIES: [&str; 5] = ["reduce_", "scan_", "broadcast_", "shuffle", "block_"];

/// The names in a text. Comments and literals do not count; code that a conditional skips does.
#[derive(Debug, Default, PartialEq, Eq, Hash)]
pub struct Survey {
    pub mentioned: BTreeSet<String>,
    /// Those that it defines or undefines as macros.
    pub macros: BTreeSet<String>,
    /// Its functions, variables, types, tags and enumerators at file scope.
    pub declared: BTreeSet<String>,
    pub includes_files: bool,
    /// A file or a macro may declare names that `declared` lacks, or a pragma may outlast the text.
    pub is_opaque: bool,
    /// It names a barrier, or another function that the whole group must reach.
    pub synchronises: bool,
}

impl Survey {
    pub fn of(source: &str) -> Self {
        let (text, mut survey) = (without_comments_and_literals(source), Self::default());
        let (mut code, mut bodies) = (vec![], vec![]);
        for line in text.lines().map(tokens) {
            survey.mentioned.extend(line.iter().filter(|token| is_name(token)).map(|name| name.to_string()));
            match line[..] {
                ["#", directive, ..] if INCLUDING.contains(&directive) => survey.includes_files = true,
                ["#", "define" | "undef", name, ref body @ ..] => {
                    survey.macros.insert(name.into());
                    bodies.push((name, body.to_vec()));
                }
                ["#", "pragma", "unroll" | "nounroll", ..]
                | ["#", "pragma", "OPENCL", "EXTENSION", .., "enable"] => {}
                ["#", "pragma", ..] => survey.is_opaque = true,
                ["#", ..] => {}
                _ => code.extend(line),
            }
        }
        survey.includes_files |= survey.mentioned.contains("__has_include");
        let is_understood = survey.read_declarations(&without_attributes(code), &declaring_macros(&bodies));
        survey.synchronises = survey.names_a_collective();
        survey.is_opaque |= survey.mentioned.contains("_Pragma")
            || survey.includes_files
            || !is_understood
            || !survey.declared.is_disjoint(&survey.macros);
        survey
    }

    pub fn mentions_names_of(&self, other: &Self) -> bool {
        !(self.mentioned.is_disjoint(&other.declared) && self.mentioned.is_disjoint(&other.macros))
    }

    /// Whether the two might disturb each other in one kernel.
    pub fn clashes_with(&self, other: &Self) -> bool {
        self.is_opaque || other.is_opaque || !self.declared.is_disjoint(&other.declared)
    }

    fn names_a_collective(&self) -> bool {
        let is_collective = |operation: &str| {
            OPERATIONS.contains(&operation)
                || OPERATION_FAMILIES.iter().any(|family| operation.starts_with(family))
        };
        self.mentioned.iter().any(|name| {
            COLLECTIVES.contains(&name.as_str())
                || GROUPS.iter().filter_map(|group| name.strip_prefix(group)).any(is_collective)
        })
    }

    /// Tells whether it could follow the text.
    fn read_declarations(&mut self, code: &[&str], declaring_macros: &BTreeSet<&str>) -> bool {
        let (mut depth, mut is_initialiser, mut enum_depth) = (0i64, false, None);
        let at = |place: usize| code.get(place).copied().unwrap_or_default();
        for (place, &token) in code.iter().enumerate() {
            let (previous, next) = (at(place.wrapping_sub(1)), at(place + 1));
            match token {
                "(" | "[" | "{" => depth += 1,
                ")" | "]" | "}" => depth -= 1,
                "=" | ";" | "," if depth == 0 => is_initialiser = token == "=",
                _ if depth == 0 && declaring_macros.contains(token) => return false,
                "enum" if next == "{" || at(place + 2) == "{" => enum_depth = Some(depth + 1),
                "struct" | "union" | "enum" => {}
                _ if is_name(token) => {
                    let is_tag = ["struct", "union", "enum"].contains(&previous) && next == "{";
                    let is_enumerator = enum_depth == Some(depth) && ["{", ","].contains(&previous);
                    let is_declarator =
                        depth == 0 && !is_initialiser && ["(", "[", "=", ";", ","].contains(&next);
                    if is_tag || is_enumerator || is_declarator {
                        self.declared.insert(token.into());
                    }
                }
                _ => {}
            }
            enum_depth.take_if(|inside| token == "}" && depth < *inside);
        }
        depth == 0
    }
}

/// Those that hold a declaration or paste a name, themselves or through another.
fn declaring_macros<'a>(bodies: &[(&'a str, Vec<&str>)]) -> BTreeSet<&'a str> {
    let mut found = BTreeSet::new();
    loop {
        let declares = |token: &&str| [";", "{", "}", "#"].contains(token) || found.contains(token);
        let all: BTreeSet<_> =
            bodies.iter().filter(|each| each.1.iter().any(declares)).map(|each| each.0).collect();
        if all.len() == found.len() {
            return all;
        }
        found = all;
    }
}

fn is_word(character: char) -> bool {
    character.is_alphanumeric() || character == '_'
}

fn is_name(token: &str) -> bool {
    token.starts_with(|first: char| is_word(first) && !first.is_ascii_digit())
}

/// Names and numbers, and every other character on its own.
fn tokens(mut line: &str) -> Vec<&str> {
    let mut found = vec![];
    while let Some(first) = line.chars().next() {
        let length = if is_word(first) { line.find(|other| !is_word(other)) } else { Some(first.len_utf8()) };
        let (token, rest) = line.split_at(length.unwrap_or(line.len()));
        found.extend((!first.is_whitespace()).then_some(token));
        line = rest;
    }
    found
}

/// Also joins continued lines, and spells `#` and braces in one way.
fn without_comments_and_literals(source: &str) -> String {
    let replaced =
        |text: String, pairs: &[(&str, &str)]| pairs.iter().fold(text, |text, (a, b)| text.replace(a, b));
    let source = replaced(replaced(source.into(), &TRIGRAPHS), &[("\r\n", "\n"), ("\r", "\n"), ("\\\n", "")]);
    let (mut text, mut rest) = (String::new(), source.trim_start_matches('\u{feff}'));
    while let Some(start) = rest.find(['/', '"', '\'']) {
        text += &rest[..start];
        rest = &rest[start..];
        let length = match rest.as_bytes() {
            [b'/', b'/', ..] => rest.find('\n'),
            [b'/', b'*', ..] => rest[2..].find("*/").map(|end| end + 4),
            [b'/', ..] => Some(1),
            _ => literal_length(rest),
        };
        text.push(if rest.starts_with('/') && length == Some(1) { '/' } else { ' ' });
        rest = &rest[length.unwrap_or(rest.len())..];
    }
    replaced(text + rest, &DIGRAPHS)
}

/// One that is not closed ends with its line.
fn literal_length(text: &str) -> Option<usize> {
    let (quote, mut is_escaped) = (text.as_bytes()[0], true);
    text.bytes().enumerate().find_map(|(at, byte)| {
        let end = match byte {
            b'\n' => Some(at),
            _ => (byte == quote && !is_escaped).then_some(at + 1),
        };
        is_escaped = byte == b'\\' && !is_escaped;
        end
    })
}

fn without_attributes(mut code: Vec<&str>) -> Vec<&str> {
    let mut depth = None;
    code.retain(|&token| {
        let was_outside = depth.is_none();
        depth = match (depth, token) {
            (None, "__attribute__" | "__attribute" | "_Pragma") => Some(0),
            (Some(1), ")") => None,
            _ => depth.map(|depth: i64| depth + i64::from(token == "(") - i64::from(token == ")")),
        };
        was_outside && depth.is_none()
    });
    code
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_kind_of_name_at_file_scope_is_found() {
        let survey = Survey::of(
            "#define T float2\n#undef M_PI\ntypedef struct Tag { float g; } __attribute__((packed)) P, *Q;
            enum Mode { FAST = LIMIT, SLOW }; __constant float gains[2] = {sqrt(2.0f), 1}, bias = HALF;
            T __attribute__((overloadable)) pre(__global void *in, uint at) { float local; return helper(at); }",
        );
        let names = |set: &BTreeSet<String>| set.iter().cloned().collect::<Vec<_>>().join(" ");
        assert_eq!(names(&survey.declared), "FAST Mode P Q SLOW Tag bias gains pre");
        assert_eq!((names(&survey.macros).as_str(), survey.is_opaque), ("M_PI T", false));
    }

    #[test]
    fn an_include_is_found_however_it_is_spelled() {
        let directives = [
            "#include",
            " # include",
            "#/* */include",
            "#inc\\\r\nlude",
            "%:include",
            "??=include",
            "#import",
        ];
        for directive in directives {
            assert!(
                Survey::of(&format!("int a; // it's\n{directive} \"/a//b.h\"\n")).includes_files,
                "{directive}"
            );
        }
        for text in
            ["// #include <a>", "/*\n#include <a>\n*/", "int include;", "char *a = \"\\\"\\\n#include\";"]
        {
            assert!(!Survey::of(text).includes_files, "{text}");
        }
    }

    #[test]
    fn only_a_real_barrier_synchronises() {
        for text in [
            "barrier(0);",
            "#define SYNC barrier(0)",
            "work_group_barrier (0);",
            "x=sub_group_reduce_add(x);",
        ] {
            assert!(Survey::of(text).synchronises, "{text}");
        }
        for text in
            ["// barrier(0)", "/* barrier */", "int sound_barrier, barriers, work_group_size;", "\"barrier\""]
        {
            assert!(!Survey::of(text).synchronises, "{text}");
        }
    }

    #[test]
    fn names_that_macros_declare_make_a_text_opaque() {
        for text in [
            "#define MAKE(n) float n##_f(void) { return 0; }\nMAKE(a)",
            "#define NAME gain\n__constant float NAME = 1;",
            "#if A\nvoid f(void) {\n#else\nvoid f(int a) {\n#endif\n}",
        ] {
            assert!(Survey::of(text).is_opaque, "{text}");
        }
    }
}
