; Nodes that are written twice are one node, and so are their parents. Distinct ones stay apart.
; RUN: mini-opt %s | FileCheck %s

; CHECK: !all = !{!0, !0, !2, !3}
!all = !{!10, !20, !30, !40}
!10 = !{!11}
!11 = !{!"leaf"}
!20 = !{!21}
!21 = !{!"leaf"}
!30 = distinct !{!11}
!40 = distinct !{!11}
