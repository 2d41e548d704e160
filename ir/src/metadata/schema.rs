//! The debug-info descriptors: which fields each has, and what each field may hold.

use std::sync::OnceLock;

use crate::keyword::keywords;
use crate::read::word_length;

macro_rules! descriptors {
    ($($variant:ident = $text:literal : $fields:literal,)*) => {
        keywords! { pub enum DiKind { $($variant = $text),* } }
        const FIELD_LISTS: &[&str] = &[$($fields),*];
    };
}

// Fields stand in the order in which LLVM prints them; `!` marks a required one.
descriptors! {
    LexicalBlock = "DILexicalBlock": "scope! file line column",
    LocalVariable = "DILocalVariable": "name arg scope! file line type flags align annotations",
    DerivedType = "DIDerivedType": "tag! name scope file line baseType! size align offset flags extraData \
        dwarfAddressSpace annotations ptrAuthKey ptrAuthIsAddressDiscriminated ptrAuthExtraDiscriminator \
        ptrAuthIsaPointer ptrAuthAuthenticatesNullValues",
    Subprogram = "DISubprogram": "name linkageName scope file line type isLocal isDefinition scopeLine containingType \
        virtuality virtualIndex thisAdjustment flags spFlags isOptimized unit templateParams declaration \
        retainedNodes thrownTypes annotations targetFuncName keyInstructions",
    SubroutineType = "DISubroutineType": "flags cc types!",
    CompositeType = "DICompositeType": "tag! name scope file line baseType size align offset num_extra_inhabitants \
        flags elements runtimeLang vtableHolder templateParams identifier discriminator dataLocation associated \
        allocated rank annotations specification enumKind bitStride",
    TemplateTypeParameter = "DITemplateTypeParameter": "name type! defaulted",
    TemplateValueParameter = "DITemplateValueParameter": "tag name type defaulted value!",
    AssignId = "DIAssignID": "",
    BasicType = "DIBasicType": "tag name size align dataSize encoding num_extra_inhabitants flags",
    CommonBlock = "DICommonBlock": "scope! declaration name file line",
    CompileUnit = "DICompileUnit": "language sourceLanguageName sourceLanguageVersion file! producer isOptimized flags \
        runtimeVersion splitDebugFilename emissionKind enums retainedTypes globals imports macros dwoId \
        splitDebugInlining debugInfoForProfiling nameTableKind rangesBaseAddress sysroot sdk",
    Enumerator = "DIEnumerator": "name! value! isUnsigned",
    File = "DIFile": "filename! directory! checksumkind checksum source",
    FixedPointType = "DIFixedPointType": "tag name size align encoding flags kind factor numerator denominator",
    GenericNode = "GenericDINode": "tag! header operands",
    GenericSubrange = "DIGenericSubrange": "count lowerBound upperBound stride",
    GlobalVariable = "DIGlobalVariable": "name linkageName scope file line type isLocal isDefinition declaration \
        templateParams align annotations",
    GlobalVariableExpression = "DIGlobalVariableExpression": "var! expr!",
    ImportedEntity = "DIImportedEntity": "tag! name scope! entity file line elements",
    Label = "DILabel": "scope! name! file! line! column isArtificial coroSuspendIdx",
    LexicalBlockFile = "DILexicalBlockFile": "scope! file discriminator!",
    Macro = "DIMacro": "type! line name! value",
    MacroFile = "DIMacroFile": "type line file! nodes",
    Module = "DIModule": "scope! name! configMacros includePath apinotes file line isDecl",
    Namespace = "DINamespace": "name scope! exportSymbols",
    ObjCProperty = "DIObjCProperty": "name file line setter getter attributes type",
    StringType = "DIStringType": "tag name stringLength stringLengthExpression stringLocationExpression size align encoding",
    Subrange = "DISubrange": "count lowerBound upperBound stride",
    SubrangeType = "DISubrangeType": "name scope file line size align flags baseType lowerBound upperBound stride bias",
}

macro_rules! keys {
    ($($class:ident { $($variant:ident = $text:literal),* $(,)? })*) => {
        keywords! { pub enum Key { $($($variant = $text),*),* } }

        impl Key {
            #[inline]
            fn usual_class(self) -> Class {
                match self {
                    $($(Self::$variant)|* => Class::$class),*
                }
            }
        }
    };
}

/// What a field may hold. The classes of nodes also allow `null`.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Class {
    Number,
    Boolean,
    Text,
    /// Enumerators such as `DW_TAG_member`, or flags joined by `|`, or a number.
    Enumerators,
    Scope,
    File,
    Type,
    Tuple,
    Unit,
    Node,
    Anything,
}

keys! {
    Number {
        Line = "line", Column = "column", Arg = "arg", Align = "align", ScopeLine = "scopeLine", DataSize = "dataSize",
        DwarfAddressSpace = "dwarfAddressSpace", PtrAuthKey = "ptrAuthKey", VirtualIndex = "virtualIndex",
        PtrAuthExtraDiscriminator = "ptrAuthExtraDiscriminator", ThisAdjustment = "thisAdjustment", DwoId = "dwoId",
        NumExtraInhabitants = "num_extra_inhabitants", RuntimeVersion = "runtimeVersion", Attributes = "attributes",
        SourceLanguageVersion = "sourceLanguageVersion", Factor = "factor", Numerator = "numerator",
        Denominator = "denominator", CoroSuspendIdx = "coroSuspendIdx",
    }
    Boolean {
        IsLocal = "isLocal", IsDefinition = "isDefinition", IsOptimized = "isOptimized", Defaulted = "defaulted",
        KeyInstructions = "keyInstructions", SplitDebugInlining = "splitDebugInlining", IsUnsigned = "isUnsigned",
        DebugInfoForProfiling = "debugInfoForProfiling", RangesBaseAddress = "rangesBaseAddress", IsDecl = "isDecl",
        IsArtificial = "isArtificial", ExportSymbols = "exportSymbols", PtrAuthIsaPointer = "ptrAuthIsaPointer",
        PtrAuthIsAddressDiscriminated = "ptrAuthIsAddressDiscriminated",
        PtrAuthAuthenticatesNullValues = "ptrAuthAuthenticatesNullValues",
    }
    Text {
        Name = "name", LinkageName = "linkageName", TargetFuncName = "targetFuncName", Identifier = "identifier",
        Producer = "producer", SplitDebugFilename = "splitDebugFilename", Sysroot = "sysroot", Sdk = "sdk",
        Filename = "filename", Directory = "directory", Checksum = "checksum", Source = "source", Header = "header",
        ConfigMacros = "configMacros", IncludePath = "includePath", ApiNotes = "apinotes", Setter = "setter",
        Getter = "getter",
    }
    Enumerators {
        Tag = "tag", Flags = "flags", SpFlags = "spFlags", Virtuality = "virtuality", Cc = "cc", Kind = "kind",
        RuntimeLang = "runtimeLang", EnumKind = "enumKind", Encoding = "encoding", Language = "language",
        SourceLanguageName = "sourceLanguageName", EmissionKind = "emissionKind", NameTableKind = "nameTableKind",
        ChecksumKind = "checksumkind",
    }
    Scope { Scope = "scope" }
    File { File = "file" }
    Type { Type = "type", BaseType = "baseType", ContainingType = "containingType", VtableHolder = "vtableHolder" }
    Tuple {
        Annotations = "annotations", TemplateParams = "templateParams", RetainedNodes = "retainedNodes",
        ThrownTypes = "thrownTypes", Types = "types", Elements = "elements", Enums = "enums", Globals = "globals",
        RetainedTypes = "retainedTypes", Imports = "imports", Macros = "macros", Nodes = "nodes", Operands = "operands",
    }
    Unit { Unit = "unit" }
    Node { Declaration = "declaration", Var = "var", Expr = "expr", Entity = "entity", Specification = "specification" }
    Anything {
        Size = "size", Offset = "offset", ExtraData = "extraData", Discriminator = "discriminator", Value = "value",
        DataLocation = "dataLocation", Associated = "associated", Allocated = "allocated", Rank = "rank", Bias = "bias",
        BitStride = "bitStride", Count = "count", LowerBound = "lowerBound", UpperBound = "upperBound",
        Stride = "stride", StringLength = "stringLength", StringLengthExpression = "stringLengthExpression",
        StringLocationExpression = "stringLocationExpression",
    }
}

/// No descriptor has more.
pub(crate) const MAX_FIELDS: usize = 31;

#[derive(Clone, Copy, Debug)]
pub struct Field {
    pub key: Key,
    pub name: &'static str,
    pub class: Class,
}

/// The fields of one kind of descriptor.
pub struct Schema {
    pub fields: Vec<Field>,
    /// The [`label`] of each of `fields`.
    labels: Vec<(u128, u128)>,
    /// A bit for each of `fields`.
    pub(crate) required: u32,
}

impl Schema {
    /// The place of the field whose name `text` begins with. Fields usually come in order, from `likeliest` on.
    #[inline]
    pub(crate) fn place_of(&self, text: &[u8], likeliest: usize) -> Option<usize> {
        let by_label = text.first_chunk().map(|&head| u128::from_le_bytes(head)).and_then(|head| {
            let distance = self.labels[likeliest..].iter().position(|&(bytes, mask)| head & mask == bytes)?;
            Some(likeliest + distance)
        });
        by_label.or_else(|| self.fields.iter().position(|field| field.name.as_bytes() == &text[..word_length(text)]))
    }
}

/// `name:` as the low bytes of a number, and a mask of those. If it does not fit, a pair that matches nothing.
fn label(name: &str) -> (u128, u128) {
    let bytes = name.bytes().chain(*b":").rev().fold(0, |later, byte| later << 8 | u128::from(byte));
    15usize.checked_sub(name.len()).map_or((1, 0), |spare| (bytes, u128::MAX >> (8 * spare)))
}

impl DiKind {
    #[inline]
    pub fn schema(self) -> &'static Schema {
        static SCHEMAS: [OnceLock<Schema>; FIELD_LISTS.len()] = [const { OnceLock::new() }; FIELD_LISTS.len()];
        SCHEMAS[self as usize].get_or_init(|| {
            let (mut fields, mut required) = (Vec::new(), 0);
            for word in FIELD_LISTS[self as usize].split_ascii_whitespace() {
                let name = word.trim_end_matches('!');
                let key = Key::from_keyword(name.as_bytes()).expect("every field has a key");
                required |= u32::from(name != word) << fields.len();
                fields.push(Field { key, name, class: self.class_of(key) });
            }
            Schema { labels: fields.iter().map(|field| label(field.name)).collect(), fields, required }
        })
    }

    #[inline]
    pub fn class_of(self, key: Key) -> Class {
        match (self, key) {
            (Self::CompileUnit, Key::Flags) => Class::Text,
            (Self::Macro | Self::MacroFile, Key::Type) => Class::Enumerators,
            _ => key.usual_class(),
        }
    }

    /// LLVM numbers some fields' nodes earlier (0) or later (2) than it prints them.
    #[inline]
    pub(super) fn numbering_round(self, key: Key) -> u8 {
        match (self, key) {
            (_, Key::File) if self.is_scope() => 0,
            (Self::Subprogram, Key::ContainingType | Key::TemplateParams | Key::ThrownTypes | Key::Annotations) => 2,
            _ => 1,
        }
    }

    pub fn is_type(self) -> bool {
        use DiKind::*;
        matches!(
            self,
            BasicType | DerivedType | CompositeType | SubroutineType | StringType | SubrangeType | FixedPointType
        )
    }

    pub fn is_local_scope(self) -> bool {
        matches!(self, Self::Subprogram | Self::LexicalBlock | Self::LexicalBlockFile)
    }

    pub fn is_scope(self) -> bool {
        use DiKind::*;
        self.is_type() || self.is_local_scope() || matches!(self, File | CompileUnit | Namespace | Module | CommonBlock)
    }
}

impl Key {
    /// Whether `word` has the look of one of this field's enumerators.
    pub(crate) fn admits(self, word: &[u8]) -> bool {
        match self {
            Self::Tag => word.starts_with(b"DW_TAG_"),
            Self::Flags => word.starts_with(b"DIFlag"),
            Self::SpFlags => word.starts_with(b"DISPFlag"),
            Self::Encoding => word.starts_with(b"DW_ATE_"),
            Self::ChecksumKind => word.starts_with(b"CSK_"),
            Self::Language | Self::RuntimeLang => word.starts_with(b"DW_LANG_"),
            Self::EmissionKind => {
                matches!(word, b"NoDebug" | b"FullDebug" | b"LineTablesOnly" | b"DebugDirectivesOnly")
            }
            Self::NameTableKind => matches!(word, b"Default" | b"GNU" | b"Apple" | b"None"),
            Self::Kind => matches!(word, b"Binary" | b"Decimal" | b"Rational"),
            _ => word.starts_with(b"DW_"),
        }
    }
}
