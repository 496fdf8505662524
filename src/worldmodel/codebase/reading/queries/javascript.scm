(class_heritage (_) @base)
(field_definition property: (_) @name value: (_)? @body) @attribute
(field_definition property: (_) @name value: (arrow_function body: (_) @body)) @method
