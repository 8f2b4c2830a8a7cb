package c

import "selfrepair/agent/internal/toolchain"

var declarationForms = toolchain.Forms{
	Directives: true,
	Lead: toolchain.Outline(`(([A-Z_]+ )?template < ([^<>]|<[^<>]*>)*> |(public|protected|private) : )*` +
		`((WORD |[*&] )*$)?`),
	List: []toolchain.Form{
		{In: toolchain.File, Kind: toolchain.Value, Pattern: toolchain.Outline(`# define NAME `)},
		{In: toolchain.File | toolchain.Members,
			Pattern: toolchain.Outline(`(#|using|friend|static_assert|(struct|class|union) WORD ;|` +
				`([^({]* )?operator) `)},
		{In: toolchain.File, Holds: toolchain.File,
			Pattern: toolchain.Outline(`(inline )?namespace [^=]*\{|extern 0 \{`)},
		{In: toolchain.File | toolchain.Members, Kind: toolchain.Type, Holds: toolchain.Variants,
			Pattern: toolchain.Outline(`typedef enum [^{]*\{ \} NAME |enum (class )?NAME (: [^{]*)?\{`)},
		{In: toolchain.File | toolchain.Members, Holds: toolchain.Variants, Pattern: toolchain.Outline(`enum \{`)},
		{In: toolchain.File | toolchain.Members, Kind: toolchain.Type, Holds: toolchain.Members,
			Pattern: toolchain.Outline(`typedef [^{]*\{ \} (\* )*NAME |` +
				`(struct|class|union) NAME (final )?(: [^{]*)?\{`)},
		{In: toolchain.File | toolchain.Members, Kind: toolchain.Type,
			Pattern: toolchain.Outline(`typedef ([^(]*\( \* NAME |[^(]* NAME [\[(;])`)},
		{In: toolchain.Members, Kind: toolchain.Field, Pattern: toolchain.Outline(`[^=({]*\( \* NAME \) `)},
		{In: toolchain.File | toolchain.Members, Kind: toolchain.Function,
			Pattern: toolchain.Outline(`([^=({]*? )??(OWNER :: )?(~ )?NAME \( [^*]`)},
		{In: toolchain.File, Kind: toolchain.Value, Pattern: toolchain.Outline(`[^=({]*?[^,] NAMES ([] )*[=;] `)},
		{In: toolchain.Members, Kind: toolchain.Field,
			Pattern: toolchain.Outline(`[^=({]*?[^,] NAMES ([] )*([=;:{] |$)`)},
		{In: toolchain.Variants, Kind: toolchain.Variant, Pattern: toolchain.Outline(`NAME `)},
	},
}
