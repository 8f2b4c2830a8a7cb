package rust

import "selfrepair/agent/internal/toolchain"

var declarationForms = toolchain.Forms{
	Lead: toolchain.Outline(`(# (! )?[] |pub (() )?|(default|async|unsafe) )*`),
	List: []toolchain.Form{
		{In: toolchain.File, Kind: toolchain.Function,
			Pattern: toolchain.Outline(`(const (async |unsafe )*)?(extern (0 )?)?fn NAME |macro_rules ! NAME `)},
		{In: toolchain.File, Kind: toolchain.Type, Holds: toolchain.Fields,
			Pattern: toolchain.Outline(`(struct|union) NAME [^;]*\{`)},
		{In: toolchain.File, Kind: toolchain.Type, Holds: toolchain.Variants,
			Pattern: toolchain.Outline(`enum NAME `)},
		{In: toolchain.File, Kind: toolchain.Type, Holds: toolchain.File,
			Pattern: toolchain.Outline(`trait NAME `)},
		{In: toolchain.File, Kind: toolchain.Type, Pattern: toolchain.Outline(`(struct|type) NAME `)},
		{In: toolchain.File, Kind: toolchain.Value, Pattern: toolchain.Outline(`(const|static) (mut )?NAME : `)},
		{In: toolchain.File, Holds: toolchain.File,
			Pattern: toolchain.Outline(`impl [^{]*? for (& |mut |dyn |WORD :: )*OWNER `)},
		{In: toolchain.File, Holds: toolchain.File,
			Pattern: toolchain.Outline(`impl (< .*?> )?(dyn |WORD :: )*OWNER (<|\{|where )`)},
		{In: toolchain.File, Holds: toolchain.File, Pattern: toolchain.Outline(`mod OWNER \{|extern (0 )?\{`)},
		{In: toolchain.Fields, Kind: toolchain.Field, Pattern: toolchain.Outline(`NAME : `)},
		{In: toolchain.Variants, Kind: toolchain.Variant, Pattern: toolchain.Outline(`NAME `)},
	},
}
