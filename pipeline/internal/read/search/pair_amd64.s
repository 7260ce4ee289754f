#include "textflag.h"

// func indexPair(xs, ys *byte, length int, x, y byte) int
TEXT ·indexPair(SB), NOSPLIT, $0-40
	MOVQ         xs+0(FP), SI
	MOVQ         ys+8(FP), DI
	MOVQ         length+16(FP), DX
	MOVBLZX      x+24(FP), AX
	MOVBLZX      y+25(FP), BX
	VMOVD        AX, X0
	VMOVD        BX, X1
	VPBROADCASTB X0, Y0
	VPBROADCASTB X1, Y1
	SUBQ         $32, DX // where the last block starts
	XORQ         AX, AX  // where this one does

block:
	VPCMPEQB  (SI)(AX*1), Y0, Y2
	VPCMPEQB  (DI)(AX*1), Y1, Y3
	VPAND     Y2, Y3, Y2
	VPMOVMSKB Y2, BX
	TESTL     BX, BX
	JNZ       found
	ADDQ      $32, AX
	CMPQ      AX, DX
	JLE       block

	// The last block overlaps the one before, so that nothing past the end is read.
	SUBQ $32, AX
	CMPQ AX, DX
	MOVQ DX, AX
	JLT  block
	MOVQ $-1, AX
	JMP  done

found:
	BSFL BX, BX
	ADDQ BX, AX

done:
	VZEROUPPER
	MOVQ AX, ret+32(FP)
	RET
